#pragma once

#include "core/files/git/text.h"
#include "core/files/review/flags.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

namespace paddock::locks {
struct Summary;
}

/// What a review shows, as plain values. core/api/types/change.h describes the fields. Paths are bytes.
namespace paddock::review {

enum class Status { Added, Modified, Deleted, Renamed };

/// "added", "modified", "deleted" or "renamed".
std::string_view statusName(Status status);
/// Six octal digits, such as "100644".
std::string modeName(std::uint32_t mode);

using Flag = flags::Flag;

struct Change {
    std::string path;
    std::string oldPath; ///< Empty unless renamed.
    Status status = Status::Modified;
    std::string version;
    std::string newVersion;
    std::uint32_t oldMode = 0; ///< 0 for the side that does not exist.
    std::uint32_t newMode = 0;
    std::uint64_t oldSize = 0;
    std::uint64_t newSize = 0;
    int oldCount = 0; ///< Of lines, if they were compared.
    int newCount = 0;
    int added = 0;
    int removed = 0;
    std::string summary; ///< Empty, or a sentence in place of a diff.
    std::vector<Flag> flags;
    bool ignored = false;
    std::uint64_t files = 1;
    bool selected = true;
    bool conflict = false;
    std::vector<diff::Hunk> hunks;              ///< With `lines` only from Review::file().
    std::shared_ptr<const locks::Summary> lock; ///< Null unless it is a lock file.
};

/// The two sides of a conflict, for the user to choose between.
struct Conflict {
    std::string path;
    std::string reason;
    bool intoSandbox = false; ///< Then "ours" in the regions is the sandbox's side, and else the project's.
    bool canTake = true;      ///< The incoming side can be written over the other.
    bool canMark = false;     ///< Both are text, so markers can be written.
    std::vector<diff::Region> regions;
};

struct Undoable {
    std::int64_t time = 0;
    std::vector<std::string> paths;
    std::string branch;
};

struct Changes {
    std::vector<Change> changes; ///< Sorted by path.
    std::vector<std::string> notes;
    std::optional<Undoable> undo;
    std::vector<std::string> discarded; ///< What the last discard took.
    std::string branch;                 ///< The last one exported to, or empty.
    std::string
        destination; ///< A branch, or empty for the checkout. If the project has none, a changed sibling's.
};

} // namespace paddock::review
