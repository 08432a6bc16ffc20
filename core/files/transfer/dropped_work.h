#pragma once

#include "core/files/review/scan.h"

namespace paddock::inbound {

/// By path, what the checkout had before it got the sandbox's work.
using DroppedWork = std::map<std::string, review::Version, tree::PathOrder>;

/// A user who tries the work of an open branch, by an export or by checking the branch out, takes it out of
/// the checkout again. That is no edit to bring into the sandbox, so this leaves it out of the project's
/// `scan`.
Result<DroppedWork> leaveDroppedWorkOut(review::Trees& trees, review::Scan& scan);

} // namespace paddock::inbound
