#pragma once

#include "core/sys/places.h"

#include <functional>

namespace paddock::daemon {

/// Serves the API until it is told to stop. The caller holds the lock and has made a QCoreApplication.
/// `onReady` runs once both transports listen.
Result<> serve(const sys::Places& places, const std::function<void()>& onReady);

} // namespace paddock::daemon
