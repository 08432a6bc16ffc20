#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/base/text/words.h"

#include <nlohmann/json.hpp>

namespace paddock::cli {
namespace {

struct DoctorOptions {
    bool json = false;
    bool verbose = false;
};

void printCheck(const Json& entry, bool verbose, std::string& group)
{
    if (const std::string next = entry.value("group", ""); std::exchange(group, next) != next)
        printLine(next);
    const bool ok = entry.value("ok", false);
    const std::string detail = entry.value("detail", "");
    printLine((ok ? "  ok      " : "  FAILED  ") + entry.value("title", ""));
    if (verbose || !ok)
        printLine("          " + detail);
}

/// Each fix once, since one missing layer fails many checks.
void printVerdict(const Json& checks, std::size_t failed)
{
    printLine("");
    if (failed == 0)
        return printLine("All " + text::count(checks.size(), "check") + " passed.");
    printLine(std::to_string(failed) + " of " + text::count(checks.size(), "check") + " failed.");
    std::vector<Json> told;
    for (const Json& entry : checks)
        if (entry["fix"].is_string() && std::ranges::count(told, entry["fix"]) == 0)
            printLine("Fix: " + told.emplace_back(entry["fix"]).get<std::string>());
}

Result<int> runDoctor(const DoctorOptions& options)
{
    const Json context = TRY(ownContext());
    auto daemon = TRY(connectDaemon());
    std::string group;
    daemon.onNotification([&](const std::string& method, const Json& params) {
        if (method == "doctor.check" && !options.json)
            printCheck(params["check"], options.verbose, group);
    });
    const Json checks = TRY(daemon.call("doctor.run", {{"context", context}}))["checks"];
    const auto failed =
        std::ranges::count_if(checks, [](const Json& entry) { return !entry.value("ok", false); });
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
