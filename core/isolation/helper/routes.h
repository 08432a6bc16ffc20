#pragma once

#include "core/base/sys/result.h"

#include <array>
#include <cstdint>

namespace paddock::isolation {

/// The same in every network namespace.
constexpr int loopbackIndex = 1;

/// The sandbox's own addresses. Without one besides loopback, getaddrinfo's AI_ADDRCONFIG takes a family
/// for switched off.
constexpr std::array<std::uint8_t, 4> ownAddressV4{198, 19, 0, 1};
constexpr std::array<std::uint8_t, 16> ownAddressV6{0xfd, 0x70, 0x61, 0x64, 0x64, 0x6b, 0, 0,
                                                    0,    0,    0,    0,    0,    0,    0, 1};

/// Brings up the loopback device, and routes all of IPv4 to it.
Result<> routeV4();
/// The same for IPv6, afterwards.
Result<> routeV6();

} // namespace paddock::isolation
