#pragma once

#include "core/api/types/policy_effects.h"
#include "core/policy/model/settings.h"

/// What an edit of a settings file changes, and when each part takes effect.
namespace paddock::editing {

/// This follows supervisor::LivePolicy and what a start reads.
using Moment = api::Applies;

struct Change {
    std::string sentence; ///< Safe to show.
    bool widens = false;
    Moment moment = Moment::Now;
};

std::vector<Change> changesBetween(const policy::Settings& before, const policy::Settings& after);

} // namespace paddock::editing
