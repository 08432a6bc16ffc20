#pragma once

#include "core/base/text/json.h"

#include <optional>
#include <set>
#include <vector>

namespace paddock::blueprint {

/// What blueprints have built or fetched, in the state folder. Calls block, and are safe on any thread.
///
/// Each thing is made in a draft, and becomes an immutable folder with an id once it is whole and on disk.
/// A key, which is a hash of what went into it, leads to the newest thing made from that.
class Cache {
public:
    explicit Cache(const std::string& state) : m_root(state + "/blueprints") {}

    struct Item {
        std::string id;
        std::string kind;                     ///< "layer", "image" or "repository".
        std::string name;                     ///< The blueprint's, or where it came from.
        std::string project;                  ///< Of a layer.
        std::string digest;                   ///< Of an image; for a repository, the commit.
        std::vector<std::string> environment; ///< Of an image.
        std::vector<std::string> needs;       ///< What a layer was built on.
        std::int64_t created = 0;
        std::uint64_t bytes = 0;
    };

    std::string folderOf(const std::string& id) const { return m_root + "/items/" + id; }
    Result<Item> open(const std::string& id) const;
    std::optional<Item> find(const std::string& key) const;
    /// The newest first.
    std::vector<Item> list() const;

    /// An empty folder, which the caller commits or removes.
    Result<std::string> newDraft() const;
    /// Fills in the id, the time and the size.
    Result<Item> commit(const std::string& draft, const std::string& key, Item item) const;

    /// The items that nothing in `used` needs. Unless `all`, the newest of each name is kept too.
    std::vector<Item> unneeded(std::set<std::string> used, bool all) const;
    /// Makes an item a draft again, at once. Returns the folder, for the caller to remove.
    Result<std::string> withdraw(const std::string& id) const;
    /// Call it while nothing is being built.
    void removeDrafts() const;

    /// Where the output of a blueprint's last set-up is kept.
    std::string logFile(const std::string& project, const std::string& blueprint) const;

private:
    std::string m_root;
};

/// Lets the owner read all of a tree that a sandbox wrote and no longer has, and removes its sockets and
/// FIFOs. Returns its size.
Result<std::uint64_t> unlockTree(const std::string& folder);

} // namespace paddock::blueprint
