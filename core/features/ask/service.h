#pragma once

#include "core/supervisor/approvals/approvals.h"

/// The daemon's side of paddock-ask, and the kinds of request that belong to no other feature.
namespace paddock::ask {

/// From now on answers what each run's agent asks. Any kind of request that the approvals can describe can be
/// asked for.
void serveAgents(supervisor::Services& services, supervisor::Registry& registry,
                 supervisor::Approvals& approvals);

} // namespace paddock::ask
