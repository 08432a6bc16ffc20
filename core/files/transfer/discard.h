#pragma once

#include "core/files/review/access.h"
#include "core/files/review/review.h"

/// What flows into a sandbox. Calls block, and count as calls on the Review.
namespace paddock::inbound {

/// Puts the selection back to its baseline, and returns its paths. What it takes is kept until the next.
Result<std::vector<std::string>> discard(review::Review& review, const review::Access& access,
                                         const review::Selection& selection);

/// Brings back what the last discard took, merged with what the agent has done since.
Result<std::vector<std::string>> undiscard(review::Review& review, const review::Access& access);

} // namespace paddock::inbound
