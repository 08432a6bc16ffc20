#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/api/client/launcher.h"
#include "core/api/client/succession.h"
#include "core/base/sys/sockets.h"

namespace paddock::cli {
namespace {

/// What --json prints in place of a status.
struct NoDaemon {
    std::optional<int> pid;
    std::size_t running = 0;

    void fields(auto& visit)
    {
        visit("pid", pid);
        visit("running", running);
    }
};

Result<int> showDaemonStatus(bool json)
{
    const auto places = TRY(ownPlaces());
    auto socket = sys::connectUnix(places.apiSocket());
    if (!socket) {
        const std::size_t survivors = client::countSurvivors(places);
        if (json)
            printJson(NoDaemon{.running = survivors});
        else if (survivors > 0)
            printLine("The daemon is not running, but " + std::to_string(survivors) +
                      (survivors == 1 ? " sandbox has" : " sandboxes have") +
                      " outlived it. Any command that needs it starts one that takes over.");
        else
            printLine("The daemon is not running. Any command that needs it starts it.");
        return exit_status::failed;
    }
    const auto status = TRY(client::Connection(std::move(*socket)).call(api::DaemonStatus{}));
    if (client::isOutdated(status))
        sayOutdated(status, "`paddock daemon restart` finishes the upgrade");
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
    const auto places = TRY(ownPlaces());
    if (!sys::connectUnix(places.apiSocket()) && client::countSurvivors(places) == 0)
        return exit_status::done;
    // After a crash it takes a daemon to stop the sandboxes in good order, and to complete their records.
    client::Connection daemon(TRY(client::connectOrStartDaemon(places)));
    TRY(client::endDaemon(daemon, [&] { return daemon.call(api::DaemonStop{}); }));
    return exit_status::done;
}

Result<int> restartDaemon()
{
    const auto places = TRY(ownPlaces());
    if (auto socket = sys::connectUnix(places.apiSocket())) {
        client::Connection daemon(std::move(*socket));
        TRY(client::restartDaemon(places, daemon, false));
    } else {
        TRY(client::connectOrStartDaemon(places));
    }
    return exit_status::done;
}

} // namespace

void addDaemonCommands(Command top)
{
    const auto json = std::make_shared<bool>();
    Command daemon = top.command(
        "daemon", "Start, restart, stop or look at the daemon, which other commands start on demand");
    daemon.command("status", "Say whether it runs; the exit status is 1 if not")
        .flag("--json", *json, "Print JSON")
        .action([json] { return showDaemonStatus(*json); });
    daemon.command("start", "Start it, unless it runs").action([]() -> Result<int> {
        TRY(callDaemon(api::DaemonStatus{}));
        return exit_status::done;
    });
    daemon.command("restart", "Put a new daemon in its place; agents go on").action(restartDaemon);
    daemon.command("stop", "Stop every sandbox and then the daemon; workspaces stay").action(stopDaemon);
}

} // namespace paddock::cli
