#pragma once

#include "core/base/sys/places.h"

namespace paddock::client {

/// Connects to the daemon's Unix socket, starting the daemon first if none answers. When this returns,
/// Places::webSocketFile() is in place too. Under a systemd user manager the daemon starts as a
/// delegated unit, and if that fails, or elsewhere, as a plain process. Each try blocks for up to 15 seconds.
Result<sys::UniqueFd> connectOrStartDaemon(const sys::Places& places);

} // namespace paddock::client
