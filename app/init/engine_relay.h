#pragma once

#include "core/base/sys/fd.h"

namespace paddock::init {

constexpr const char* podmanSocket = "/run/podman.sock";

/// Carries one client's connection to Podman until it ends, and mends the two places where Podman 4.3 gives a
/// wrong result without an error. It forks, and runs with no more rights than the client.
void relayToPodman(sys::UniqueFd client);

/// Answers a client that no engine will serve.
void sayEngineHasEnded(int client);

} // namespace paddock::init
