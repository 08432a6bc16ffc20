#pragma once

#include "core/isolation/helper/sandbox.h"

namespace paddock::isolation {

enum class Privilege { Rootless, SystemService };

/// The helper's whole life: takes its privilege, answers requests on `socket`, and kills the sandbox
/// when the socket closes. Returns the process's exit status.
int runHelper(sys::UniqueFd socket, Privilege privilege, const Unconfined& unconfined);

} // namespace paddock::isolation
