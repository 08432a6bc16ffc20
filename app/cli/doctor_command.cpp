#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/api/types/daemon.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <utility>

namespace paddock::cli {
namespace {

struct DoctorOptions {
    bool json = false;
    bool verbose = false;
};

void printCheck(const api::Finding& check, bool verbose, std::string& group)
{
    if (std::exchange(group, check.group) != check.group)
        printLine(check.group);
    printLine((check.ok ? "  ok      " : "  FAILED  ") + check.title);
    if (verbose || !check.ok)
        printLine("          " + check.detail);
}

/// Each fix once, since one missing layer fails many checks.
void printVerdict(const std::vector<api::Finding>& checks, std::size_t failed)
{
    printLine("");
    if (failed == 0)
        return printLine("All " + text::count(checks.size(), "check") + " passed.");
    printLine(std::to_string(failed) + " of " + text::count(checks.size(), "check") + " failed.");
    std::vector<std::string> told;
    for (const auto& check : checks)
        if (!check.fix.empty() && std::ranges::count(told, check.fix) == 0)
            printLine("Fix: " + told.emplace_back(check.fix));
}

Result<int> runDoctor(const DoctorOptions& options)
{
    const auto context = TRY(ownContext());
    auto daemon = TRY(connectDaemon());
    std::string group;
    daemon.onNotified([&](const api::Notification& arrived) {
        if (const auto finished = arrived.as<api::DoctorCheck>(); finished && !options.json)
            printCheck(finished->check, options.verbose, group);
    });
    const auto checks = TRY(daemon.call(api::DoctorRun{context})).checks;
    const auto failed = std::ranges::count(checks, false, &api::Finding::ok);
    if (options.json)
        printJson(checks);
    else
        printVerdict(checks, failed);
    return failed == 0 ? exit_status::done : exit_status::failed;
}

} // namespace

void addDoctorCommand(Command top)
{
    const auto options = std::make_shared<DoctorOptions>();
    top.command("doctor", "Check in a real sandbox that containment holds on this host")
        .flag("--json", options->json, "Print JSON")
        .flag("-v,--verbose", options->verbose, "Say what each probe and its control saw")
        .footer("The checks use only files, servers and processes of their own. The exit status is 1 if any "
                "fails.")
        .action([options] { return runDoctor(*options); });
}

} // namespace paddock::cli
