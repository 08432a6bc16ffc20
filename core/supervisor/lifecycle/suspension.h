#pragma once

#include "core/supervisor/sandboxes/sandbox.h"

namespace paddock::supervisor {

/// Suspends or resumes a running sandbox, and calls back once that holds. Asking for the state that it is in
/// succeeds. Its time limits stand still meanwhile.
void setSuspended(const SandboxPtr& sandbox, bool suspended, const loop::Done<>& done);

} // namespace paddock::supervisor
