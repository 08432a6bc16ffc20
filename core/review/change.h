#pragma once

#include "core/diff/hunk.h"
#include "core/flags/flags.h"

#include <cstdint>
#include <string_view>

/// What a review shows, as plain values. docs/api-review.md describes the fields. Paths are bytes.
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
    std::uint32_t oldMode = 0; ///< 0 for the side that does not exist.
    std::uint32_t newMode = 0;
    int added = 0;
    int removed = 0;
    std::string summary; ///< Empty, or a sentence in place of a diff.
    std::vector<Flag> flags;
    bool ignored = false;
    std::uint64_t files = 1;
    bool selected = true;
    bool conflict = false;
    std::vector<diff::Hunk> hunks; ///< With `lines` only from Review::file().
};

/// The two sides of a conflict, for the user to choose between.
struct Conflict {
    std::string path;
    std::string reason;
    bool canTake = true;  ///< The incoming side can be written over the other.
    bool canMark = false; ///< Both are text, so markers can be written.
    std::string markers;  ///< The text with conflict markers, if `canMark`.
};

struct Changes {
    std::vector<Change> changes; ///< Sorted by path.
    std::vector<std::string> notes;
};

} // namespace paddock::review
