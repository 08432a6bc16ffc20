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

} // namespace paddock::isolation
