#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/base/sys/sockets.h"

#include <nlohmann/json.hpp>
#include <poll.h>

namespace paddock::cli {
namespace {

Result<int> showDaemonStatus(bool json)
{
    auto socket = sys::connectUnix(TRY(ownPlaces()).apiSocket());
    if (!socket) {
        if (json)
            printJson({{"pid", nullptr}});
        else
            printLine("The daemon is not running. Any command that needs it starts it.");
        return exit_status::failed;
    }
    const Json status = TRY(client::Connection(std::move(*socket)).call("daemon.status", {}));
    sayIfOutdated(status);
    if (json)
        printJson(status);
    else
        printLine("The daemon (" + status.value("version", "") + ", pid " + status["pid"].dump() +
                  ") is running, with " + status["running"].dump() +
                  (status["running"] == 1 ? " live sandbox." : " live sandboxes.") + " Its state is in " +
                  status.value("state", "") + ".");
    return exit_status::done;
}

Result<int> stopDaemon()
{
    auto socket = sys::connectUnix(TRY(ownPlaces()).apiSocket());
    if (!socket)
        return exit_status::done;
    const auto process = sys::openPidFd(TRY(sys::peerCredentials(socket->get())).pid);
    const auto stopped = client::Connection(std::move(*socket)).call("daemon.stop", {});
    if (!stopped && stopped.error().errnum() != EPIPE)
        return fail(stopped.error());
    // It has yet to finish writing the workspaces to disk.
    if (process)
        sys::waitFor(process->get(), POLLIN, -1);
    return exit_status::done;
}

} // namespace

void addDaemonCommands(Command top)
{
    const auto json = std::make_shared<bool>();
    Command daemon =
        top.command("daemon", "Start, stop or look at the daemon, which other commands start on demand");
    daemon.command("status", "Say whether it runs; the exit status is 1 if not")
        .flag("--json", *json, "Print JSON")
        .action([json] { return showDaemonStatus(*json); });
    daemon.command("start", "Start it, unless it runs").action([]() -> Result<int> {
        TRY(callDaemon("daemon.status", {}));
        return exit_status::done;
    });
    daemon.command("stop", "Stop every sandbox and then the daemon; workspaces stay").action(stopDaemon);
}

} // namespace paddock::cli
