#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/base/sys/sockets.h"

#include <poll.h>

namespace paddock::cli {
namespace {

/// What --json prints in place of a status.
struct NoDaemon {
    std::optional<int> pid;

    void fields(auto& visit) { visit("pid", pid); }
};

Result<int> showDaemonStatus(bool json)
{
    auto socket = sys::connectUnix(TRY(ownPlaces()).apiSocket());
    if (!socket) {
        if (json)
            printJson(NoDaemon{});
        else
            printLine("The daemon is not running. Any command that needs it starts it.");
        return exit_status::failed;
    }
    const auto status = TRY(client::Connection(std::move(*socket)).call(api::DaemonStatus{}));
    sayIfOutdated(status);
    if (json)
        printJson(status);
    else
        printLine("The daemon (" + status.version + ", pid " + std::to_string(status.pid) +
                  ") is running, with " + std::to_string(status.running) +
                  (status.running == 1 ? " live sandbox." : " live sandboxes.") + " Its state is in " +
                  status.state + ".");
    return exit_status::done;
}

Result<int> stopDaemon()
{
    auto socket = sys::connectUnix(TRY(ownPlaces()).apiSocket());
    if (!socket)
        return exit_status::done;
    const auto process = sys::openPidFd(TRY(sys::peerCredentials(socket->get())).pid);
    const auto stopped = client::Connection(std::move(*socket)).call(api::DaemonStop{});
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
        TRY(callDaemon(api::DaemonStatus{}));
        return exit_status::done;
    });
    daemon.command("stop", "Stop every sandbox and then the daemon; workspaces stay").action(stopDaemon);
}

} // namespace paddock::cli
