#pragma once

#include "core/supervisor/sandboxes/sandbox.h"

namespace paddock::supervisor {

/// Refuses a limit on tokens for a run whose agent's use neither the gate nor the agent would count.
Result<> checkTokenLimit(const Services& services, const Sandbox& sandbox, const limits::Limits& limits);

} // namespace paddock::supervisor
