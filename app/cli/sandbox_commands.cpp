#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "app/cli/review.h"
#include "core/base/text/words.h"

#include <nlohmann/json.hpp>

namespace paddock::cli {
namespace {

Result<int> listSandboxes(bool json)
{
    const Json sandboxes = TRY(callDaemon("sandbox.list", {}));
    std::vector<std::vector<std::string>> rows{{"NAME", "STATE", "COMMAND", "CHANGES", "PROJECT"}};
    for (const Json& sandbox : sandboxes)
        rows.push_back(
            {sandbox["name"],
             sandbox["waiting"] > 0 && sandbox["state"] != "suspended" ? "waiting for you" : sandbox["state"],
             sandbox["title"], sandbox["changes"].dump(), sandbox["project"]});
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
    const Json removed = TRY(callDaemon("sandbox.removed", {}));
    const auto day = [](const Json& time) {
        return time.get<std::string>().substr(0, 16).replace(10, 1, " ");
    };
    std::vector<std::vector<std::string>> rows{
        {"NAME", "ID", "UNEXPORTED WORK", "SIZE", "KEPT UNTIL (UTC)", "PROJECT"}};
    for (const Json& sandbox : removed["sandboxes"])
        rows.push_back({sandbox["name"], sandbox["id"], sandbox["work"] == true ? "yes" : "no",
                        text::showSize(sandbox["bytes"]), day(sandbox["expires"]), sandbox["project"]});
    if (json)
        printJson(removed["sandboxes"]);
    else if (rows.size() == 1)
        say("there is no removed sandbox to bring back");
    else
        printTable(rows);
    return exit_status::done;
}

Result<int> removeSandbox(const std::string& name, bool force, bool purge)
{
    const Json removal =
        TRY(callDaemon("sandbox.remove", {{"sandbox", name}, {"force", force}, {"purge", purge}}));
    if (removal["recoverable_until"].is_string())
        say("`paddock recover " + name + "` brings it back until " +
            removal.value("recoverable_until", "").substr(0, 10));
    if (!removal["deleted_for_room"].empty())
        say("deleted for lack of room, with no unexported work: " +
            text::join(removal["deleted_for_room"], ", "));
    reportSpared(removal["spared"]);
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

    const auto addMove = [&](const std::string& verb, const std::string& summary) {
        top.command(verb, summary).sandbox(arguments->name).action([arguments, verb]() -> Result<int> {
            TRY(callDaemon("sandbox." + verb, {{"sandbox", arguments->name}}));
            return exit_status::done;
        });
    };
    addMove("stop", "End every process in a sandbox, and keep its workspace");
    addMove("suspend", "Freeze every process in a sandbox, and its traffic");
    addMove("resume", "Let a suspended sandbox go on");

    top.command("rm", "Stop a sandbox, and put it aside for seven days")
        .sandbox(arguments->name)
        .flag("-f,--force", arguments->force, "Even if it has work that you have not exported")
        .flag("--purge", arguments->purge, "Delete it for good, also if it was removed before")
        .action([arguments] { return removeSandbox(arguments->name, arguments->force, arguments->purge); });

    top.command("recover", "Bring a removed sandbox back")
        .option("sandbox", "NAME", arguments->name, "Its name, for the last one removed, or its id")
        .option("--name", "NEW", arguments->newName, "Call it this, if its name has been taken")
        .action([arguments]() -> Result<int> {
            const Json sandbox = TRY(
                callDaemon("sandbox.recover", {{"sandbox", arguments->name}, {"name", arguments->newName}}));
            say(sandbox.value("name", "") + " of " + sandbox.value("project", "") + " is back, and stopped");
            return exit_status::done;
        });
}

} // namespace paddock::cli
