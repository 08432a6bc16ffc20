#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "app/cli/review.h"
#include "core/api/types/removal.h"
#include "core/api/types/sandbox_methods.h"
#include "core/base/text/words.h"

namespace paddock::cli {
namespace {

std::string taskOf(const api::Sandbox& sandbox)
{
    if (sandbox.title == sandbox.program)
        return {};
    return '[' +
           std::string(sandbox.activity == api::Activity::Asks ? "asks you" : nameOf(sandbox.activity)) +
           "] " + sandbox.title;
}

Result<int> listSandboxes(bool json)
{
    const auto sandboxes = TRY(callDaemon(api::SandboxList{}));
    std::vector<std::vector<std::string>> rows{{"NAME", "STATE", "COMMAND", "CHANGES", "PROJECT", "TASK"}};
    for (const auto& sandbox : sandboxes)
        rows.push_back({sandbox.name,
                        sandbox.waiting > 0 && sandbox.state != api::SandboxState::Suspended
                            ? "waiting for you"
                            : nameOf(sandbox.state),
                        sandbox.program, std::to_string(sandbox.changes), sandbox.project, taskOf(sandbox)});
    if (json)
        printJson(sandboxes);
    else if (sandboxes.empty())
        say("there are no sandboxes; start one with `paddock run`");
    else
        printTable(rows);
    return exit_status::done;
}

Result<int> listRemoved(bool json)
{
    const auto removed = TRY(callDaemon(api::SandboxRemoved{})).sandboxes;
    const auto day = [](api::Time time) {
        return text::timestamp(time.ms).substr(0, 16).replace(10, 1, " ");
    };
    std::vector<std::vector<std::string>> rows{
        {"NAME", "ID", "UNEXPORTED WORK", "SIZE", "KEPT UNTIL (UTC)", "PROJECT"}};
    for (const auto& sandbox : removed)
        rows.push_back({sandbox.name, sandbox.id, sandbox.work ? "yes" : "no", text::showSize(sandbox.bytes),
                        day(sandbox.expires), sandbox.project});
    if (json)
        printJson(removed);
    else if (rows.size() == 1)
        say("there is no removed sandbox to bring back");
    else
        printTable(rows);
    return exit_status::done;
}

Result<int> removeSandbox(const std::string& name, bool force, bool purge)
{
    const auto removal = TRY(callDaemon(api::SandboxRemove{.sandbox = name, .force = force, .purge = purge}));
    if (removal.recoverableUntil)
        say("`paddock recover " + name + "` brings it back until " +
            text::timestamp(removal.recoverableUntil.ms).substr(0, 10));
    if (!removal.deletedForRoom.empty())
        say("deleted for lack of room, with no unexported work: " + text::join(removal.deletedForRoom, ", "));
    reportSpared(removal.spared);
    return exit_status::done;
}

Result<int> changeState(const auto& params)
{
    TRY(callDaemon(params));
    return exit_status::done;
}

} // namespace

void addSandboxCommands(Command top)
{
    struct Arguments {
        std::string name;
        bool json = false;
        bool force = false;
        bool purge = false;
        bool removed = false;
        std::string newName;
    };
    const auto arguments = std::make_shared<Arguments>();

    top.command("ls", "List the sandboxes")
        .flag("--removed", arguments->removed, "List those that can be recovered instead, the newest first")
        .flag("--json", arguments->json, "Print JSON")
        .action([arguments] { return (arguments->removed ? listRemoved : listSandboxes)(arguments->json); });

    top.command("stop", "End every process in a sandbox, and keep its workspace")
        .sandbox(arguments->name)
        .action([arguments]() -> Result<int> {
            sayUnsentPrompts(TRY(callDaemon(api::SandboxStop{arguments->name})));
            return exit_status::done;
        });
    top.command("suspend", "Freeze every process in a sandbox, and its traffic")
        .sandbox(arguments->name)
        .action([arguments] { return changeState(api::SandboxSuspend{arguments->name}); });
    top.command("resume", "Let a suspended sandbox go on").sandbox(arguments->name).action([arguments] {
        return changeState(api::SandboxResume{arguments->name});
    });

    top.command("rm", "Stop a sandbox, and put it aside for seven days")
        .sandbox(arguments->name)
        .flag("-f,--force", arguments->force, "Even if it has work that you have not exported")
        .flag("--purge", arguments->purge, "Delete it for good, also if it was removed before")
        .action([arguments] { return removeSandbox(arguments->name, arguments->force, arguments->purge); });

    top.command("recover", "Bring a removed sandbox back")
        .option("sandbox", "NAME", arguments->name, "Its name, for the last one removed, or its id")
        .option("--name", "NEW", arguments->newName, "Call it this, if its name has been taken")
        .action([arguments]() -> Result<int> {
            const auto sandbox =
                TRY(callDaemon(api::SandboxRecover{.sandbox = arguments->name, .name = arguments->newName}));
            say(sandbox.name + " of " + sandbox.project + " is back, and stopped");
            return exit_status::done;
        });
}

} // namespace paddock::cli
