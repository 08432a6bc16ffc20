#pragma once

#include "core/base/sys/result.h"
#include "core/files/git/hunk.h"

namespace paddock::confined {
class Worker;
}

/// Comparing and merging the contents of files, exactly as git does and with no conversion of any kind.
namespace paddock::diff {

bool isBinary(std::string_view content);

/// Takes the first line off, with its ending.
std::string_view takeLine(std::string_view& text);

/// Gives ids to the hunks of a file.
void nameHunks(std::string_view path, std::vector<Hunk>& hunks);

/// `before` with some of the hunks that jobs::Compare gave for it, in their order.
std::string apply(std::string_view before, const std::vector<Hunk>& hunks);

/// One place where both sides changed the same lines.
struct Region {
    int line = 0; ///< In our side, give or take what was merged above it.
    std::string ours;
    std::string theirs;
};
struct Merged {
    std::string content; ///< With conflict markers unless `clean`.
    bool clean = false;
    std::vector<Region> regions;
};
struct Labels {
    const char* ours = "project";
    const char* theirs = "sandbox";
};
/// The side that wins where the two conflict. Both keep their other edits.
enum class Favour { Ours, Theirs };
Result<Merged> merge(confined::Worker& worker, std::string base, std::string ours, std::string theirs,
                     Labels labels = {});

} // namespace paddock::diff
