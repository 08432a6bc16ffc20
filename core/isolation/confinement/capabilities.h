#pragma once

#include "core/base/sys/result.h"

#include <array>
#include <cstdint>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace paddock::confinement {

constexpr std::uint64_t bit(int capability)
{
    return std::uint64_t{1} << capability;
}

/// A runner's, in its sandbox's user namespace: to read the arguments of programs that forbid tracing, and to
/// measure folders that the sandbox has locked.
constexpr std::uint64_t keptCapabilities = bit(CAP_SYS_PTRACE) | bit(CAP_DAC_READ_SEARCH);

/// For the calling thread, and those that it starts.
inline Result<> setCapabilities(std::uint64_t held, std::uint64_t inheritable)
{
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    const auto half = [&](int shift) {
        const auto bits = static_cast<std::uint32_t>(held >> shift);
        return __user_cap_data_struct{bits, bits, static_cast<std::uint32_t>(inheritable >> shift)};
    };
    std::array data{half(0), half(32)};
    return check(::syscall(SYS_capset, &header, data.data()), "giving up capabilities");
}

} // namespace paddock::confinement
