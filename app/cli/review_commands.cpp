#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "app/cli/review.h"
#include "core/text/bytes.h"
#include "core/text/words.h"

#include <nlohmann/json.hpp>
#include <unistd.h>

namespace paddock::cli {

Result<> printPatch(client::Connection& daemon, const std::string& sandbox)
{
    const Json answer = TRY(daemon.call("review.patch", {{"sandbox", sandbox}}));
    const std::string patch = text::fromBase64(answer["patch"].get_ref<const std::string&>()).value_or("");
    if (::isatty(STDOUT_FILENO) == 0) {
        printRaw(patch);
        return {};
    }
    // On a terminal it is for reading, and the agent's text must not act there.
    for (auto line : text::split(patch, '\n')) {
        for (std::size_t tab = 0; (tab = line.find('\t', tab)) != std::string::npos;)
            line.replace(tab, 1, 4, ' ');
        const char* colour = line[0] == '+'   ? "\x1b[32m"
                             : line[0] == '-' ? "\x1b[31m"
                             : line[0] == '@' ? "\x1b[36m"
                                              : "";
        printRaw(colour + text::visible(line) + "\x1b[m\n");
    }
    return {};
}

Result<> exportPaths(client::Connection& daemon, const std::string& sandbox,
                     const std::vector<std::string>& paths, bool dryRun)
{
    Json params{{"sandbox", sandbox}, {"dry_run", dryRun}};
    for (const auto& path : paths)
        params["files"].push_back({{"path", path}});
    const Json result = TRY(daemon.call("review.export", std::move(params)));
    for (const Json& path : result["exported"])
        printLine((dryRun ? "would export " : "exported ") + path.get<std::string>());
    for (const Json& left : result["left"])
        say("left out " + left.value("path", "") + ": " + left.value("reason", ""));
    if (result["exported"].empty())
        say("there is nothing to export");
    return {};
}

void addReviewCommands(Command top)
{
    struct Arguments {
        std::string name;
        std::vector<std::string> paths;
        bool json = false;
        bool dryRun = false;
    };
    const auto arguments = std::make_shared<Arguments>();

    top.command("diff", "Show what a sandbox changed that is not yet exported")
        .sandbox(arguments->name)
        .flag("--json", arguments->json, "Print the list of changes as JSON instead of a patch")
        .action([arguments]() -> Result<int> {
            auto daemon = TRY(connectDaemon());
            if (arguments->json)
                printJson(TRY(daemon.call("review.changes", {{"sandbox", arguments->name}}))["changes"]);
            else
                TRY(printPatch(daemon, arguments->name));
            return exit_status::done;
        });

    top.command("export", "Write a sandbox's changes into the project")
        .sandbox(arguments->name)
        .option("paths", "PATH", arguments->paths, "Only these files or folders, relative to the project")
        .rest(arguments->paths)
        .flag("--dry-run", arguments->dryRun, "Say what would be written, and write nothing")
        .action([arguments]() -> Result<int> {
            auto daemon = TRY(connectDaemon());
            TRY(exportPaths(daemon, arguments->name, arguments->paths, arguments->dryRun));
            return exit_status::done;
        });
}

} // namespace paddock::cli
