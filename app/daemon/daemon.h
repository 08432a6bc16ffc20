#pragma once

#include "core/base/sys/places.h"

#include <functional>

namespace paddock::daemon {

/// Serves the API until it is told to stop. The caller holds the lock and has made a QCoreApplication.
/// `onReady` runs once both transports listen, and says whether it has turned standard error to the log.
Result<> serve(const sys::Places& places, const std::function<bool()>& onReady);

} // namespace paddock::daemon
