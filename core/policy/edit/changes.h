#pragma once

#include "core/policy/model/settings.h"

/// What an edit of a settings file changes, and when each part takes effect.
namespace paddock::editing {

/// This follows supervisor::LivePolicy and what a start reads.
enum class Moment {
    Now,         ///< In running sandboxes.
    NextCommand, ///< In each command that is started in them from now on.
    NextStart,
    NewSandbox,
    Mixed, ///< It adds or takes away other settings, each at its own moment.
};

/// "now", "next-command", "next-start", "new-sandbox" or "mixed".
std::string_view nameOf(Moment moment);

struct Change {
    std::string sentence; ///< Safe to show.
    bool widens = false;
    Moment moment = Moment::Now;
};

std::vector<Change> changesBetween(const policy::Settings& before, const policy::Settings& after);

} // namespace paddock::editing
