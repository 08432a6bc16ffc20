#pragma once

#include "core/base/sys/fd.h"

/// What a runner does to itself, before it starts a thread or reads a byte from its sandbox.
namespace paddock::confinement {

enum class Access { Read, Write };

/// Opens a folder of the machine as a mount of its own, so that ".." does not lead out of it. Only before
/// confine().
Result<sys::UniqueFd> openApart(const std::string& path, Access access);

/// Leaves it a root with nothing but its own PID namespace's /proc, 4 GB of memory, two capabilities, and a
/// list of system calls that has none to start a program. After a failure it must not go on.
Result<> confine();

} // namespace paddock::confinement
