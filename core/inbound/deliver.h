#pragma once

#include "core/review/access.h"
#include "core/review/plan.h"

namespace paddock::inbound {

/// Writes steps into the sandbox: through its mount while it runs, since a mounted layer must not be
/// touched, and else into its upper layer.
Result<> deliver(review::Look& look, const review::Access& access, journal::Steps steps);

} // namespace paddock::inbound
