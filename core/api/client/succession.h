#pragma once

#include "core/api/client/connection.h"
#include "core/api/types/daemon.h"
#include "core/base/sys/places.h"

/// From one daemon to the next: after a crash, a restart or an upgrade.
namespace paddock::client {

/// How many sandboxes run that a daemon could adopt. It needs no daemon.
std::size_t countSurvivors(const sys::Places& places);

/// For a client whose connection has ended. It reaches the next daemon, and starts one if the last has
/// crashed or is restarting. After `paddock daemon stop` it fails, and starts none.
Result<Connection> reconnect(const sys::Places& places);

/// Whether the daemon is from an earlier release or installation than this program.
bool isOutdated(const api::DaemonStatus::Reply& status);

/// Ends that daemon, starts the next one, and returns a connection to it. Where the next could not take over
/// what runs, or `gentle` is given and something would be cut short, it changes nothing and fails with
/// Code::State.
Result<Connection> restartDaemon(const sys::Places& places, Connection& daemon, bool gentle);

/// The same, unasked: only if the daemon is outdated, and nothing is lost by it. Otherwise `daemon` stays as
/// it is, and the result says why it is still outdated, if it is.
Result<std::optional<std::string>> finishUpgrade(const sys::Places& places, Connection& daemon,
                                                 const api::DaemonStatus::Reply& status);

/// Makes `call`, which ends the daemon, and waits until its process has gone.
Result<> endDaemon(Connection& daemon, const std::function<Result<api::Empty>()>& call);

} // namespace paddock::client
