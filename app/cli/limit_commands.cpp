#include "app/cli/daemon_link.h"
#include "app/cli/limit_options.h"
#include "app/cli/output.h"
#include "core/base/text/words.h"

#include <nlohmann/json.hpp>

namespace paddock::cli {
namespace {

std::string showLimitAmount(const std::string& name, const Json& amount)
{
    if (amount.is_null())
        return "-";
    if (name == "memory" || name == "disk")
        return text::showSize(amount);
    if (name == "time_ms")
        return std::to_string(amount.get<std::int64_t>() / 1000) + " s";
    return amount.is_number_float() ? Json(std::round(amount.get<double>() * 100) / 100).dump()
                                    : amount.dump();
}

Result<int> showOrSetLimits(const std::string& name, const Json& changes, bool json)
{
    auto daemon = TRY(connectDaemon());
    Json params{{"sandbox", name}};
    if (!changes.empty())
        params["limits"] = changes;
    const Json limits = TRY(daemon.call(changes.empty() ? "sandbox.get" : "limits.set", params))["limits"];
    const Json usage = TRY(daemon.call("limits.usage", {{"sandbox", name}}));
    if (json) {
        printJson({{"limits", limits}, {"usage", usage}});
        return exit_status::done;
    }
    std::vector<std::vector<std::string>> rows{{"LIMIT", "USED", "ALLOWED", "HELD BY"}};
    for (const std::string key : {"memory", "cpus", "processes", "disk", "time_ms"}) {
        const bool approximate = std::ranges::count(limits["approximate"], Json(key)) > 0;
        rows.push_back({key == "time_ms" ? "time" : key,
                        showLimitAmount(key, usage.is_null() ? usage : usage[key]),
                        showLimitAmount(key, limits[key]),
                        approximate        ? "a watchdog (approximate)"
                        : key == "time_ms" ? "a timer"
                                           : "the kernel"});
    }
    printTable(rows);
    return exit_status::done;
}

} // namespace

void LimitOptions::addTo(Command& command)
{
    command.option("--memory", "SIZE", m_values["memory"], "Memory limit, such as 2G")
        .option("--cpus", "N", m_values["cpus"], "CPU limit, such as 2 or 0.5")
        .option("--processes", "N", m_values["processes"], "Limit on processes and threads")
        .option("--disk", "SIZE", m_values["disk"],
                "Limit on what the sandbox writes, such as 10G; approximate")
        .option("--timeout", "TIME", m_values["time"],
                "Stop the sandbox after this long, such as 30s or 2h, or none");
}

Json LimitOptions::given() const
{
    Json limits = Json::object();
    for (const auto& [name, value] : m_values)
        if (!value.empty())
            limits[name] = value;
    return limits;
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
        command.sandboxToRead(arguments->name, [arguments] { return !arguments->limits.given().empty(); }));
    command.flag("--json", arguments->json, "Print JSON").action([arguments] {
        return showOrSetLimits(arguments->name, arguments->limits.given(), arguments->json);
    });
}

} // namespace paddock::cli
