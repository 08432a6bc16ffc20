#pragma once

#include "core/base/sys/result.h"

#include <cerrno>

namespace paddock::wire {

/// Whichever step met it, a missing system call has one cause and one fix.
inline Error explainMissingCall(const Error& error)
{
    if (error.errnum() != ENOSYS)
        return error;
    return {Error::Code::Unsupported, "this kernel lacks a system call that Paddock needs (" +
                                          error.message() +
                                          "); use Linux 6.1 or later, outside any container"};
}

} // namespace paddock::wire
