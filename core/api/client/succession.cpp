#include "core/api/client/succession.h"

#include "core/api/client/launcher.h"
#include "core/api/types/release.h"
#include "core/base/sys/files.h"
#include "core/base/sys/runner_protocol.h"
#include "core/base/sys/sockets.h"

#include <algorithm>
#include <poll.h>
#include <sys/un.h>
#include <unistd.h>

namespace paddock::client {
namespace {

/// The next daemon may be killed while it starts.
constexpr int startsToTry = 5;

/// A keeper would take a connection for a daemon's. A socket of the wrong type makes none, and is told apart
/// from one whose listener has died.
bool hasListener(int folder, const std::string& name)
{
    sockaddr_un address{.sun_family = AF_UNIX};
    sys::joinPath(sys::fdPath(folder), name).copy(address.sun_path, sizeof address.sun_path - 1);
    const sys::UniqueFd socket(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    return ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) < 0 &&
           errno == EPROTOTYPE;
}

/// A program that has itself been installed again does not know the protocol of the daemon beside it.
std::int64_t protocolOfNextDaemon()
{
    const bool isStale = sys::readLinkAt(AT_FDCWD, "/proc/self/exe").value_or("").ends_with(" (deleted)");
    return isStale ? 0 : sys::runnerProtocol;
}

Result<> askToLeave(Connection& daemon, const api::DaemonStatus::Reply& status, bool gentle)
{
    TRY(sys::siblingProgram("paddockd"));
    if (status.runnerProtocol)
        return endDaemon(daemon,
                         [&] { return daemon.call(api::DaemonRestart{gentle, protocolOfNextDaemon()}); });
    if (status.running > 0)
        return fail(Error::Code::State, api::cannotTakeOver);
    return endDaemon(daemon, [&] { return daemon.call(api::DaemonStop{}); });
}

} // namespace

std::size_t countSurvivors(const sys::Places& places)
{
    const auto folder = sys::openFolder(places.run() + "/keepers");
    if (!folder)
        return 0;
    return std::ranges::count_if(
        sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>{}),
        [&](const sys::FolderEntry& entry) { return hasListener(folder->get(), entry.name); });
}

Result<Connection> reconnect(const sys::Places& places)
{
    for (int attempt = 1;; ++attempt) {
        // Only a daemon that is stopped removes its socket's file.
        if (!sys::exists(places.apiSocket()) && countSurvivors(places) == 0)
            return fail(Error(Error::Code::System, "the daemon has been stopped", EPIPE));
        auto socket = connectOrStartDaemon(places);
        if (socket)
            return Connection(std::move(*socket));
        if (attempt == startsToTry)
            return fail(socket.error());
        ::poll(nullptr, 0, 100 * attempt);
    }
}

bool isOutdated(const api::DaemonStatus::Reply& status)
{
    return status.replaced || api::isEarlierRelease(status.version);
}

Result<Connection> restartDaemon(const sys::Places& places, Connection& daemon, bool gentle)
{
    TRY(askToLeave(daemon, TRY(daemon.call(api::DaemonStatus{})), gentle));
    return Connection(TRY(connectOrStartDaemon(places)));
}

Result<std::optional<std::string>> finishUpgrade(const sys::Places& places, Connection& daemon,
                                                 const api::DaemonStatus::Reply& status)
{
    if (!isOutdated(status))
        return std::nullopt;
    // One without a protocol cannot tell what else it is doing, and an earlier release may not open what a
    // later one has stored.
    const bool isLater = status.version != api::release() && !api::isEarlierRelease(status.version);
    if (isLater || (!status.runnerProtocol && status.running == 0))
        return "run `paddock daemon restart` to finish the upgrade";
    if (const auto left = askToLeave(daemon, status, true); !left)
        return left.error().message();
    daemon = Connection(TRY(connectOrStartDaemon(places)));
    return std::nullopt;
}

Result<> endDaemon(Connection& daemon, const std::function<Result<api::Empty>()>& call)
{
    const auto process = sys::openPidFd(TRY(sys::peerCredentials(daemon.fd())).pid);
    if (const auto ended = call(); !ended && ended.error().errnum() != EPIPE)
        return fail(ended.error());
    // It has yet to finish writing the workspaces to disk.
    if (process)
        sys::waitFor(process->get(), POLLIN, -1);
    return {};
}

} // namespace paddock::client
