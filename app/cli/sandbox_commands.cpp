#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"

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

} // namespace

void addSandboxCommands(Command top)
{
    struct Arguments {
        std::string name;
        bool json = false;
        bool force = false;
    };
    const auto arguments = std::make_shared<Arguments>();

    top.command("ls", "List the sandboxes").flag("--json", arguments->json, "Print JSON").action([arguments] {
        return listSandboxes(arguments->json);
    });

    const auto addMove = [&](const std::string& verb, const std::string& summary) {
        top.command(verb, summary).sandbox(arguments->name).action([arguments, verb]() -> Result<int> {
            TRY(callDaemon("sandbox." + verb, {{"sandbox", arguments->name}}));
            return exit_status::done;
        });
    };
    addMove("stop", "End every process in a sandbox, and keep its workspace");
    addMove("suspend", "Freeze every process in a sandbox, and its traffic");
    addMove("resume", "Let a suspended sandbox go on");

    top.command("rm", "Stop a sandbox and delete its workspace")
        .sandbox(arguments->name)
        .flag("-f,--force", arguments->force, "Even if it has work that you have not exported")
        .action([arguments]() -> Result<int> {
            TRY(callDaemon("sandbox.remove", {{"sandbox", arguments->name}, {"force", arguments->force}}));
            return exit_status::done;
        });
}

} // namespace paddock::cli
