#pragma once

#include "core/setup/homes/changes.h"

/// Showing what a sandbox has put into its home, and passing it on to the project's later sandboxes.
namespace paddock::homes {

/// One change, or all those in a folder or cache.
struct Item {
    std::string path;   ///< With "~" for the home.
    std::string kind;   ///< "file", "link", "folder" or "cache".
    std::string status; ///< "added", "changed" or "deleted".
    std::uint64_t files = 0;
    std::uint64_t bytes = 0;
    std::string version;
    std::string text; ///< A link's target, or the start of a text file.
    bool cut = false; ///< The file goes on after that.
};

struct Listing {
    std::vector<Item> items;
    std::size_t more = 0; ///< How many were left off.
};

struct Choice {
    std::string path;    ///< As OwnHome::resolve() takes it.
    std::string version; ///< If not empty, the item must still have it.
};

/// Halts the sandbox until the result has gone.
using Pause = std::function<Result<std::shared_ptr<void>>()>;

/// These take a workspace's folder. Without paths, they take everything. A path that the sandbox's home does
/// not have is Code::NotFound.
Result<Listing> listHome(const std::string& folder, const std::vector<std::string>& paths,
                         tree::LockedFiles* locked);
/// Keeps all of it or nothing, and lists what it kept. A version that is no longer right is Code::Conflict.
Result<Listing> keepHome(const std::string& folder, const std::vector<Choice>& choices,
                         tree::LockedFiles* locked, const Pause& pause);
/// Keeps what it added to the caches.
Result<> keepCaches(const std::string& folder, tree::LockedFiles* locked, const Pause& pause);

} // namespace paddock::homes
