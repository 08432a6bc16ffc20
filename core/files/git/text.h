#pragma once

#include "core/base/sys/result.h"
#include "core/files/git/hunk.h"

/// Comparing and merging the contents of files, exactly as git does and with no conversion of any kind.
namespace paddock::diff {

bool isBinary(std::string_view content);

/// The hunks, with three lines of context. `path` goes into their ids.
Result<std::vector<Hunk>> compare(std::string_view path, std::string_view before, std::string_view after);

/// `before` with some of the hunks that compare() gave for it, in their order.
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
Result<Merged> merge(std::string_view base, std::string_view ours, std::string_view theirs,
                     Labels labels = {});

} // namespace paddock::diff
