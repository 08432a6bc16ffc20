#pragma once

#include "core/base/sys/result.h"

namespace paddock::isolation {

/// Installs the namespace's one nftables chain:
///
///     chain output {
///         type nat hook output priority -100; policy drop
///         ip daddr { 127.0.0.0/8, OWN } accept
///         ip6 daddr { ::1, OWN } accept
///         meta l4proto tcp redirect to :GATE
///     }
///
/// Confinement does not rest on it, since the namespace has no device that leads anywhere. The drop is
/// there because it makes sending UDP fail at once, where a timeout would keep a program waiting.
Result<> redirectTcp(bool withV6);

/// Afterwards, lets the sandbox reach its containers, and leads them to the resolver and the gate:
///
///     chain output {
///         oif != lo accept
///         meta nfproto ipv4 fib daddr type local accept
///         ...
///     }
///     chain prerouting {
///         type nat hook prerouting priority -100; policy drop
///         iif lo accept
///         fib daddr type local accept
///         fib daddr oif != lo accept
///         meta nfproto ipv4 th dport 53 dnat to RESOLVER
///         meta l4proto tcp redirect to :GATE
///     }
Result<> redirectContainers(bool withV6);

} // namespace paddock::isolation
