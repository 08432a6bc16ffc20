#include "core/features/common/methods.h"

#include "core/supervisor/sandboxes/limit_enforcer.h"
#include "core/supervisor/sandboxes/run.h"

#include <QVariant>
#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

/// A run's bytes, with those of its open connections.
struct UsageCount {
    supervisor::SandboxPtr sandbox;
    const supervisor::Run* run = nullptr;
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
    bool begun = false;
};

/// A paused gate cannot be asked, so the run keeps the highest count.
std::uint64_t highestCount(supervisor::Run& run, const char* name, std::uint64_t count)
{
    const auto highest = std::max<qulonglong>(run.property(name).toULongLong(), count);
    run.setProperty(name, highest);
    return highest;
}

Json usageJson(const UsageCount& count)
{
    const auto* guard = supervisor::LimitEnforcer::of(*count.sandbox);
    if (!guard || count.sandbox->run.get() != count.run)
        return nullptr;
    auto& run = *count.sandbox->run;
    const auto usage = guard->usage();
    return {{"sandbox", count.sandbox->name()},
            {"memory", usage.memory},
            {"cpus", usage.cpus},
            {"processes", usage.processes},
            {"disk", usage.disk},
            {"time_ms", usage.time.count()},
            {"sent", highestCount(run, "sent", std::max(count.sent, run.bytesSent()))},
            {"received", highestCount(run, "received", std::max(count.received, run.bytesReceived()))}};
}

/// Calls `done` with the usage of those that run, once every gate has counted or has closed.
void measureUsage(loop::Workers& workers, const std::vector<supervisor::SandboxPtr>& sandboxes,
                  std::function<void(Json)> done)
{
    using Counts = std::deque<UsageCount>;
    const std::shared_ptr<Counts> counts(new Counts, [&workers, done = std::move(done)](Counts* all) mutable {
        workers.toMain([owned = std::unique_ptr<Counts>(all), reply = std::exchange(done, {})] {
            Json list = Json::array();
            for (const auto& count : *owned)
                if (Json usage = usageJson(count); !usage.is_null())
                    list.push_back(std::move(usage));
            reply(std::move(list));
        });
    });
    for (const auto& sandbox : sandboxes) {
        if (!sandbox->run)
            continue;
        counts->push_back({sandbox, sandbox->run.get()});
        if (sandbox->run->isEnding() || sandbox->record.state != supervisor::State::Running)
            continue;
        // Connections close on the gate's thread, so there none is counted as both open and closed.
        sandbox->run->gate().measure([counts, &count = counts->back()](gate::Traffic open) {
            if (!std::exchange(count.begun, true)) {
                count.sent = count.run->bytesSent();
                count.received = count.run->bytesReceived();
            }
            count.sent += open.sent;
            count.received += open.received;
        });
    }
}

} // namespace

void addUsageMethods(rpc::Router& router, Context& context)
{
    router.add("limits.usage", "sandbox", [&](const rpc::Call& call) -> Result<> {
        const auto sandbox = TRY(context.sandboxOf(call));
        measureUsage(context.services.workers, {sandbox},
                     [call](const Json& list) { call.reply(list.empty() ? Json() : list.front()); });
        return {};
    });
    router.add("usage.list", "", [&](const rpc::Call& call) -> Result<> {
        measureUsage(context.services.workers, context.registry.sandboxes(),
                     [call](Json list) { call.reply(std::move(list)); });
        return {};
    });
}

} // namespace paddock::features
