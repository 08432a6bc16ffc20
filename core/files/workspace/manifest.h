#pragma once

#include "core/base/sys/result.h"

#include <cstdint>
#include <vector>

namespace paddock::workspace {

/// How a file gets from the project into a layer.
enum class Treatment : std::uint8_t {
    Copy,
    Given,            ///< The survey has its content, which is not the machine's.
    GitFile,          ///< Copied, and not searched for secrets.
    GitObject,        ///< Never written in place, so a hard link is as good as a copy.
    GitConfig,        ///< Rewritten without credentials.
    StandaloneConfig, ///< The same, for a repository that is moved into its checkout.
    GitLog,           ///< May quote a URL with a token.
    GitIndex,         ///< Rewritten for the copies.
};

/// What is known about a file of the project and its copy. It is stored as it lies in memory.
struct Facts {
    std::uint64_t size = 0;
    std::uint64_t inode = 0;
    std::int64_t mtime = 0;
    std::int64_t ctime = 0;
    std::uint64_t copySize = 0;
    std::uint64_t copyInode = 0;
    std::int64_t copyCtime = 0;
    std::uint32_t mode = 0;
    Treatment treatment = Treatment::Copy;
    bool racy = false; ///< Written so recently that its stat data does not vouch for the copy.
    bool inDelta = false;
    enum class Copy : std::uint8_t { Private, Linked, Unreadable, Vanished } copy = Copy::Private;
};

struct Entry {
    std::string path;
    Facts facts;
    std::string source; ///< An absolute path, if it is not at `path` in the project. Not stored.
};

/// Everything that a base shows, in tree::PathOrder.
struct Manifest {
    std::vector<Entry> entries;
    std::vector<std::string> linkedFolders;
    std::string bootId;

    Result<> save(const std::string& path) const;
    static Result<Manifest> load(const std::string& path);

    const Entry* find(std::string_view path) const;
};

/// Whether the copy that was made of a file with the facts `then` will do for it `now`.
bool stillHolds(const Facts& then, const Facts& now);

} // namespace paddock::workspace
