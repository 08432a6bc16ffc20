#pragma once

#include <algorithm>
#include <sys/resource.h>

namespace paddock::sys {

/// For a process that may hold a secret. The kernel ignores a limit of 0 when a crash reporter takes the
/// dumps, but takes 1 to mean "none" in every case. The process stays dumpable, which the system service
/// requires.
inline void leaveNoCoreDump()
{
    rlimit limit{};
    ::getrlimit(RLIMIT_CORE, &limit);
    limit.rlim_cur = std::min<rlim_t>(limit.rlim_max, 1);
    ::setrlimit(RLIMIT_CORE, &limit);
}

} // namespace paddock::sys
