#pragma once

#include "core/base/sys/result.h"

/// Following one person's edits through texts that others have changed since.
namespace paddock::diff {

/// `now` without what turned `before` into `after`. Unlike a merge it has no conflicts: lines that were
/// written since stay, even right beside the others.
Result<std::string> without(std::string_view now, std::string_view before, std::string_view after);

struct Fate {
    std::string_view original;
    std::string_view edited;
    /// A line of an edit that one of these lacks is no longer there to lose.
    std::string_view current, seen;
    std::string_view proposed;
    /// An earlier state of `edited`. What an edit has gained since counts as an edit by itself, too.
    std::string_view earlier;
};
/// Whether `proposed` takes back one of the edits that turned `original` into `edited`: it drops half of
/// the lines that the edit wrote, or brings back half of those that it removed. A line that was moved, or
/// changed so that it can still be recognised, is not dropped.
Result<bool> takesBack(const Fate& texts);

} // namespace paddock::diff
