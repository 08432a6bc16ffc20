#include "app/cli/automation.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/base/text/words.h"

#include <nlohmann/json.hpp>

namespace paddock::cli {
namespace {

struct ImportArguments {
    std::vector<std::string> files;
    bool machineMounts = false;
    bool dryRun = false;
    bool json = false;
};

void describeImport(const Json& imported, const ImportArguments& arguments)
{
    say("read " + imported.value("file", ""));
    for (const auto& line : text::split(imported.value("text", ""), '\n')) {
        if (line.starts_with('['))
            printLine("");
        printLine(line);
    }
    for (const Json& item : imported["left_out"])
        say("left out " + item.value("key", "") + ": " + item.value("reason", ""));
    for (const Json& source : imported["sources"])
        if (arguments.files.empty() && source != imported["file"])
            say("also found, and not read: " + source.get<std::string>());
    if (arguments.dryRun)
        return;
    say("wrote " + imported.value("path", "") + "; it takes effect after `paddock trust`");
    if (!imported["blueprint"].is_null())
        say("then use it with `paddock run --blueprint " + imported.value("blueprint", "") + "`");
}

Result<int> importSettings(const ImportArguments& arguments)
{
    if (arguments.files.size() > 1) {
        say("import takes one file");
        return exit_status::usage;
    }
    Json params{{"file", arguments.files.empty() ? "" : arguments.files.front()},
                {"host_mounts", arguments.machineMounts},
                {"dry_run", arguments.dryRun}};
    params["context"] = TRY(ownContext());
    const Json imported = TRY(callDaemon("policy.import", params));
    if (arguments.json)
        printJson(imported);
    else
        describeImport(imported, arguments);
    return exit_status::done;
}

} // namespace

void addImportCommand(Command top)
{
    const auto arguments = std::make_shared<ImportArguments>();
    top.command("import", "Make a paddock.toml from devcontainer.json, or from another sandbox's settings")
        .option(
            "file", "FILE", arguments->files,
            "A devcontainer.json, or settings of sandbox-runtime or Claude Code; by default the first found")
        .flag("--host-mounts", arguments->machineMounts,
              "Also take the host folders that it names, never writable")
        .flag("--dry-run", arguments->dryRun, "Only print the result")
        .flag("--json", arguments->json, "Print JSON")
        .action([arguments] { return importSettings(*arguments); });
}

} // namespace paddock::cli
