#pragma once

#include "core/supervisor/lifecycle/lifecycle.h"

namespace paddock::containers {

/// What the first `docker` command asks for in a sandbox that lacks the grant. A yes restarts it.
supervisor::RequestKind requestKind(supervisor::Services& services, supervisor::Lifecycle& lifecycle);

} // namespace paddock::containers
