#pragma once

#include "core/base/sys/fd.h"

namespace paddock::init {

constexpr const char* podmanSocket = "/run/podman.sock";

/// Carries one client's connection to Podman until it ends. It mends a few calls that Podman 4.3 answers
/// otherwise than Docker, and prepares pulls. It forks, and runs with no more rights than the client.
void relayToPodman(sys::UniqueFd client, int podmansPidFd);

/// Answers a client that no engine will serve.
void sayEngineHasEnded(int client);

} // namespace paddock::init
