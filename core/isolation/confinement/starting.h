#pragma once

#include "core/base/sys/process.h"

/// The walls around a runner. The keeper puts up the first two, and the runner the rest; see confining.h.
///
/// It is in its sandbox's user namespace, so it can trace nothing outside. And it is the first process of a
/// PID namespace that holds only itself and its sandbox, so it can name no other, and its death kills the
/// sandbox.
namespace paddock::confinement {

struct StartedRunner {
    sys::Child process;
    sys::UniqueFd pids; ///< Its PID namespace.
};

/// Runs paddock-runner as a child of this process, which must have one thread. `users` is the helper's user
/// namespace. `log` becomes its standard streams, and `channel` its descriptor 3.
Result<StartedRunner> startRunner(int users, int log, int channel);

} // namespace paddock::confinement
