#pragma once

#include "core/isolation/wire/messages.h"

#include <cstdint>

/// Turns a fresh network namespace into one whose only way out is the gate.
namespace paddock::isolation {

/// Where redirected connections arrive: above the ephemeral range, and no known service's port.
constexpr std::uint16_t gatePort = 61953;
constexpr std::uint16_t dnsPort = 53;

/// Sockets that belong to the sandbox's network namespace, for the gate to use from outside it.
struct Endpoints {
    sys::UniqueFd gate;        ///< Listens for all TCP that is not for the sandbox itself.
    sys::UniqueFd resolverUdp; ///< On port 53 of wire::resolverAddress.
    sys::UniqueFd resolverTcp;
    sys::UniqueFd socketDiag; ///< NETLINK_SOCK_DIAG, to find the socket behind a connection.
};

/// Sets up the calling thread's network namespace, which must be new. The caller needs its
/// capabilities there, and a writable /proc/sys/net. A feature that the kernel lacks is
/// Code::Unsupported. After any failure the namespace must be thrown away. Says whether it has IPv6.
Result<bool> routeAllToGate();
/// In that namespace, afterwards.
Result<Endpoints> openEndpoints(bool withV6);

} // namespace paddock::isolation
