#include "app/cli/automation.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/api/types/policy_proposals.h"
#include "core/base/text/words.h"

namespace paddock::cli {
namespace {

struct ImportArguments {
    std::vector<std::string> files;
    bool machineMounts = false;
    bool dryRun = false;
    bool json = false;
};

void describeImport(const api::PolicyImport::Reply& imported, const ImportArguments& arguments)
{
    say("read " + imported.file);
    for (const auto& line : text::split(imported.text, '\n')) {
        if (line.starts_with('['))
            printLine("");
        printLine(line);
    }
    for (const auto& item : imported.leftOut)
        say("left out " + item.key + ": " + item.reason);
    for (const auto& source : imported.sources)
        if (arguments.files.empty() && source != imported.file)
            say("also found, and not read: " + source);
    if (arguments.dryRun)
        return;
    say("wrote " + imported.path + "; it takes effect after `paddock trust`");
    if (!imported.blueprint.empty())
        say("then use it with `paddock run --blueprint " + imported.blueprint + "`");
}

Result<int> importSettings(const ImportArguments& arguments)
{
    if (arguments.files.size() > 1) {
        say("import takes one file");
        return exit_status::usage;
    }
    const auto context = TRY(ownContext());
    const auto imported =
        TRY(callDaemon(api::PolicyImport{.context = context,
                                         .file = arguments.files.empty() ? "" : arguments.files.front(),
                                         .machineMounts = arguments.machineMounts,
                                         .dryRun = arguments.dryRun}));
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
