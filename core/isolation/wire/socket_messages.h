#pragma once

#include "core/isolation/wire/messages.h"

namespace paddock::wire {

/// Asks init for TCP sockets of the sandbox's network, which the runner cannot enter.
struct MakeSockets {
    static constexpr Kind kind = Kind::MakeSockets;
    std::uint16_t listenOn = 0; ///< A port of the loopback, or 0 for sockets to connect with.
};

/// Answers each MakeSockets, in order: with one socket for IPv4 and, if the machine has it, one for IPv6.
struct SocketsMade {
    static constexpr Kind kind = Kind::SocketsMade;
    std::int32_t errnum = 0;
};

} // namespace paddock::wire
