#pragma once

#include "core/base/sys/result.h"

#include <cstdint>
#include <vector>

namespace paddock::sys {

/// Each is 16 bytes in network order, with IPv4 as ::ffff:a.b.c.d.
using RawAddresses = std::vector<std::string>;

/// The machine's getaddrinfo: at least one address, best first, or why there is none. It blocks.
Result<RawAddresses> lookUpHost(const std::string& name);

/// The whole reply of the machine's name server, unread. It blocks.
Result<std::string> lookUpRecords(const std::string& name, std::uint16_t type);

} // namespace paddock::sys
