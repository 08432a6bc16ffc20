#pragma once

#include "core/client/connection.h"
#include "core/sys/places.h"

namespace paddock::cli {

Result<sys::Places> ownPlaces();
/// Starts the daemon if need be.
Result<client::Connection> connectDaemon();
/// One call on a connection of its own.
Result<Json> callDaemon(std::string_view method, Json params);
/// This process as the API's `context`.
Result<Json> ownContext();

} // namespace paddock::cli
