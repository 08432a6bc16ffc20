#pragma once

#include "core/base/sys/fd.h"

namespace paddock::isolation {

/// The part of the system service that runs as root, before it has read a byte from its caller.
///
/// It makes a cgroup for the sandbox, then takes the ids, groups and rlimits of whoever connected to `socket`
/// and keeps only the capability that making a user namespace needs. Returns the cgroup's folder, which
/// is empty where this process was not given a cgroup v2 subtree of its own.
Result<sys::UniqueFd> becomeCaller(int socket);

} // namespace paddock::isolation
