#include "app/cli/daemon_link.h"
#include "app/cli/limit_options.h"
#include "app/cli/output.h"
#include "core/api/types/limits_set.h"
#include "core/api/types/sandbox_methods.h"
#include "core/api/types/usage.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <cmath>

namespace paddock::cli {
namespace {

/// What `limits --json` prints.
struct LimitsAndUsage {
    api::Limits limits;
    std::optional<api::Usage> usage;

    void fields(auto& visit)
    {
        visit("limits", limits);
        visit("usage", usage);
    }
};

/// One of the amounts that api::Limits and api::Usage both have.
template <typename Amounts>
std::string showLimitAmount(api::LimitKind kind, const Amounts& amounts)
{
    switch (kind) {
    case api::LimitKind::Memory:
        return text::showSize(amounts.memory);
    case api::LimitKind::Cpus:
        return api::encodeText(std::round(amounts.cpus * 100) / 100);
    case api::LimitKind::Processes:
        return std::to_string(amounts.processes);
    case api::LimitKind::Disk:
        return text::showSize(amounts.disk);
    case api::LimitKind::Time:
        break;
    }
    const std::optional<std::int64_t> ms = amounts.timeMs;
    return ms ? std::to_string(*ms / 1000) + " s" : "-";
}

Result<int> showOrSetLimits(const std::string& name, const LimitOptions& options, bool json)
{
    auto daemon = TRY(connectDaemon());
    const auto sandbox =
        TRY(options.isEmpty() ? daemon.call(api::SandboxGet{name})
                              : daemon.call(api::LimitsSet{.sandbox = name, .limits = options.changes()}));
    const auto& limits = sandbox.limits;
    const auto usage = TRY(daemon.call(api::LimitsUsage{name}));
    if (json) {
        printJson(LimitsAndUsage{limits, usage});
        return exit_status::done;
    }
    using enum api::LimitKind;
    std::vector<std::vector<std::string>> rows{{"LIMIT", "USED", "ALLOWED", "HELD BY"}};
    for (const auto kind : {Memory, Cpus, Processes, Disk, Time}) {
        const bool approximate = std::ranges::count(limits.approximate, kind) > 0;
        rows.push_back({nameOf(kind), usage ? showLimitAmount(kind, *usage) : "-",
                        showLimitAmount(kind, limits),
                        approximate    ? "a watchdog (approximate)"
                        : kind == Time ? "a timer"
                                       : "the kernel"});
    }
    rows.push_back({"tokens", std::to_string(sandbox.tokens),
                    limits.tokens ? std::to_string(*limits.tokens) : "-",
                    sandbox.tokensReported ? "the agent's own count" : "the gate"});
    printTable(rows);
    return exit_status::done;
}

} // namespace

void LimitOptions::addTo(Command& command)
{
    command.option("--memory", "SIZE", m_memory, "Memory limit, such as 2G")
        .option("--cpus", "N", m_cpus, "CPU limit, such as 2 or 0.5")
        .option("--processes", "N", m_processes, "Limit on processes and threads")
        .option("--disk", "SIZE", m_disk, "Limit on what the sandbox writes, such as 10G; approximate")
        .option("--timeout", "TIME", m_time, "Stop the sandbox after this long, such as 30s or 2h, or none")
        .option("--tokens", "N", m_tokens, "Ask before the agent uses more tokens than this, or none");
}

api::LimitChanges LimitOptions::changes() const
{
    const auto ifGiven = [](const std::string& value) {
        return value.empty() ? std::nullopt : std::optional(value);
    };
    return {.memory = ifGiven(m_memory),
            .cpus = ifGiven(m_cpus),
            .processes = ifGiven(m_processes),
            .disk = ifGiven(m_disk),
            .time = ifGiven(m_time),
            .tokens = ifGiven(m_tokens)};
}

void addLimitCommands(Command top)
{
    struct Arguments {
        std::string name;
        LimitOptions limits;
        bool json = false;
    };
    const auto arguments = std::make_shared<Arguments>();
    Command command =
        top.command("limits", "Show a sandbox's use of its limits, or change them while it runs");
    arguments->limits.addTo(
        command.sandboxToRead(arguments->name, [arguments] { return !arguments->limits.isEmpty(); }));
    command.flag("--json", arguments->json, "Print JSON").action([arguments] {
        return showOrSetLimits(arguments->name, arguments->limits, arguments->json);
    });
}

} // namespace paddock::cli
