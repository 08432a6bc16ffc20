#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "app/cli/review.h"
#include "core/base/text/words.h"

#include <charconv>
#include <nlohmann/json.hpp>

namespace paddock::cli {
namespace {

struct GcArguments {
    std::string keepDays;
    bool dryRun = false;
    bool all = false;
    bool json = false;
};

void printUsage(const Json& usage)
{
    std::vector<std::vector<std::string>> rows{{"SIZE", "KIND", "OF"}};
    for (const Json& sandbox : usage["sandboxes"])
        rows.push_back({text::showSize(sandbox["bytes"]), "sandbox", sandbox["name"]});
    for (const Json& sandbox : usage["set_aside"])
        rows.push_back({text::showSize(sandbox["bytes"]),
                        sandbox["work"] == true ? "removed, with work" : "removed", sandbox["name"]});
    for (const Json& base : usage["bases"])
        rows.push_back(
            {text::showSize(base["bytes"]), base["used"] == true ? "base" : "unused base", base["project"]});
    std::uint64_t records = 0;
    for (const Json& removed : usage["removed"])
        records += removed["bytes"].get<std::uint64_t>();
    if (!usage["removed"].empty())
        rows.push_back({text::showSize(records), "records",
                        std::to_string(usage["removed"].size()) + " removed, kept for " +
                            text::count(usage["keep_days"], "day")});
    if (rows.size() > 1)
        printTable(rows);
}

Result<int> collect(const GcArguments& arguments)
{
    auto daemon = TRY(connectDaemon());
    if (const auto& given = arguments.keepDays; !given.empty()) {
        int days = 0;
        const auto [end, problem] = std::from_chars(given.data(), given.data() + given.size(), days);
        if (problem != std::errc() || end != given.data() + given.size() || arguments.dryRun) {
            say("--keep-days takes a whole number, and cannot go with --dry-run");
            return exit_status::usage;
        }
        TRY(daemon.call("storage.keep", {{"days", days}}));
    }
    const Json collected =
        arguments.dryRun ? Json{{"freed", 0}} : TRY(daemon.call("storage.collect", {{"all", arguments.all}}));
    Json usage = TRY(daemon.call("storage.usage", {}));
    usage["freed"] = collected["freed"];
    usage["spared"] = collected.value("spared", Json::array());
    if (arguments.json) {
        printJson(usage);
        return exit_status::done;
    }
    printUsage(usage);
    printLine(arguments.dryRun ? "would free " + text::showSize(usage["reclaimable"])
                               : "freed " + text::showSize(usage["freed"]));
    reportSpared(usage["spared"]);
    return exit_status::done;
}

} // namespace

void reportSpared(const Json& names)
{
    if (!names.empty())
        say("removed, but not deleted early, because of unexported work: " + text::join(names, ", ") +
            "; `paddock rm NAME --purge` deletes one");
}

void addStorageCommands(Command top)
{
    const auto arguments = std::make_shared<GcArguments>();
    top.command("gc", "Show disk use, and free the copies of projects that no sandbox uses")
        .flag("--dry-run", arguments->dryRun, "Only show it")
        .flag("--all", arguments->all,
              "Also delete every removed sandbox that has no unexported work, with its record")
        .option("--keep-days", "DAYS", arguments->keepDays,
                "From now on keep those for this long (at first 30)")
        .flag("--json", arguments->json, "Print it as JSON")
        .action([arguments] { return collect(*arguments); });
}

} // namespace paddock::cli
