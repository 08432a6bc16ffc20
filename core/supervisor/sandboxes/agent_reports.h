#pragma once

#include "core/supervisor/sandboxes/registry.h"

namespace paddock::supervisor {

/// From now on, turns what agents' hooks say into events, the sandbox's conversation and whether it waits for
/// input. Anything in the sandbox can say these things, so they grant nothing.
void followAgentReports(const Services& services, Registry& registry);

} // namespace paddock::supervisor
