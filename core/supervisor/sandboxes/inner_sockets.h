#pragma once

#include "core/supervisor/sandboxes/run.h"

namespace paddock::supervisor {

/// Connects to a server on the sandbox's 127.0.0.1, or else its ::1. `done` gets a non-blocking socket, on
/// the main loop. It is dropped if the run goes first.
void connectInside(Run& run, std::uint16_t port, loop::Done<sys::UniqueFd> done);

} // namespace paddock::supervisor
