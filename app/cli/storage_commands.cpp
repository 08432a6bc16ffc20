#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "app/cli/review.h"
#include "core/api/types/storage.h"
#include "core/base/text/words.h"

#include <charconv>

namespace paddock::cli {
namespace {

struct GcArguments {
    std::string keepDays;
    bool dryRun = false;
    bool all = false;
    bool json = false;
};

/// What `--json` prints.
struct GcReport {
    api::StorageUsage::Reply usage;
    api::StorageCollect::Reply collected;

    void fields(auto& visit)
    {
        usage.fields(visit);
        visit("freed", collected.freed);
        visit("spared", collected.spared);
    }
};

void printUsage(const api::StorageUsage::Reply& usage)
{
    std::vector<std::vector<std::string>> rows{{"SIZE", "KIND", "OF"}};
    for (const auto& sandbox : usage.sandboxes)
        rows.push_back({text::showSize(sandbox.bytes), "sandbox", sandbox.name});
    for (const auto& sandbox : usage.setAside)
        rows.push_back(
            {text::showSize(sandbox.bytes), sandbox.work ? "removed, with work" : "removed", sandbox.name});
    for (const auto& base : usage.bases)
        rows.push_back({text::showSize(base.bytes), base.used ? "base" : "unused base", base.project});
    std::uint64_t records = 0;
    for (const auto& removed : usage.removed)
        records += removed.bytes;
    if (!usage.removed.empty())
        rows.push_back({text::showSize(records), "records",
                        std::to_string(usage.removed.size()) + " removed, kept for " +
                            text::count(usage.keepDays, "day")});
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
        TRY(daemon.call(api::StorageKeep{days}));
    }
    GcReport report;
    if (!arguments.dryRun)
        report.collected = TRY(daemon.call(api::StorageCollect{arguments.all}));
    report.usage = TRY(daemon.call(api::StorageUsage{}));
    if (arguments.json) {
        printJson(report);
        return exit_status::done;
    }
    printUsage(report.usage);
    printLine(arguments.dryRun ? "would free " + text::showSize(report.usage.reclaimable)
                               : "freed " + text::showSize(report.collected.freed));
    reportSpared(report.collected.spared);
    return exit_status::done;
}

} // namespace

void reportSpared(const std::vector<std::string>& names)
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
