#pragma once

#include "core/api/client/connection.h"
#include "core/api/types/context.h"
#include "core/api/types/daemon.h"
#include "core/base/sys/places.h"

namespace paddock::cli {

Result<sys::Places> ownPlaces();
/// Tells the user that the result of daemon.status is from a daemon older than this program.
void sayOutdated(const api::DaemonStatus::Reply& status, const std::string& advice);
/// Starts the daemon if need be. An outdated one is restarted if that loses nothing, and else used, after a
/// word about it.
Result<client::Connection> connectDaemon();
/// Runs `follow` again, with `daemon` connected to the next one, each time that a crash or a restart cuts it
/// off.
Result<> acrossDaemons(client::Connection& daemon, const std::function<Result<>()>& follow);
/// One call on a connection of its own.
template <typename M>
Result<typename M::Reply> callDaemon(const M& params)
{
    return TRY(connectDaemon()).call(params);
}
/// The names of the sandboxes of the innermost project that holds the current folder and has any.
Result<std::vector<std::string>> sandboxesHere();
/// This process as the API's `context`.
Result<api::Context> ownContext();

} // namespace paddock::cli
