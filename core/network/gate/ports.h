#pragma once

#include "core/base/sys/fd.h"

#include <cstdint>
#include <optional>
#include <vector>

/// What passes between the sandbox's loopback and the machine's.
namespace paddock::gate {

/// A service on the machine's loopback, brought in at the same port.
struct HostPort {
    std::uint16_t port = 0;
    std::string rule;                     ///< Who granted it, in words.
    std::vector<sys::UniqueFd> listeners; ///< On that port, in the sandbox's network.
};

/// A connection that was accepted on the machine's loopback, for a server inside.
struct InboundConnection {
    std::uint16_t hostPort = 0;
    sys::UniqueFd outer;
    sys::UniqueFd inner; ///< Connected to that server.
};

/// A port on which a program inside listens, on 127.0.0.1, ::1 or every address.
struct Listening {
    std::uint16_t port = 0;
    std::optional<int> pid;
    std::string process; ///< Bytes from the sandbox.

    bool operator==(const Listening&) const = default;
};

} // namespace paddock::gate
