#include "core/features/record/methods.h"

#include "core/api/types/usage.h"
#include "core/supervisor/sandboxes/limit_enforcer.h"
#include "core/supervisor/sandboxes/run.h"

#include <QVariant>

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

std::optional<api::Usage> usageOf(const UsageCount& count)
{
    const auto* guard = supervisor::LimitEnforcer::of(*count.sandbox);
    if (!guard || count.sandbox->run.get() != count.run)
        return std::nullopt;
    auto& run = *count.sandbox->run;
    const auto usage = guard->usage();
    return api::Usage{.sandbox = count.sandbox->name(),
                      .memory = usage.memory,
                      .cpus = usage.cpus,
                      .processes = usage.processes,
                      .disk = usage.disk,
                      .timeMs = usage.time.count(),
                      .sent = highestCount(run, "sent", std::max(count.sent, run.bytesSent())),
                      .received =
                          highestCount(run, "received", std::max(count.received, run.bytesReceived()))};
}

/// Calls `done` with the usage of those that run, once every gate has counted or has closed.
void measureUsage(loop::Workers& workers, const std::vector<supervisor::SandboxPtr>& sandboxes,
                  std::function<void(const std::vector<api::Usage>&)> done)
{
    using Counts = std::deque<UsageCount>;
    const std::shared_ptr<Counts> counts(new Counts, [&workers, done = std::move(done)](Counts* all) mutable {
        workers.toMain([owned = std::unique_ptr<Counts>(all), reply = std::exchange(done, {})] {
            std::vector<api::Usage> list;
            for (const auto& count : *owned)
                if (auto usage = usageOf(count))
                    list.push_back(std::move(*usage));
            reply(list);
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
    router.add<api::LimitsUsage>([&](const rpc::CallOf<api::LimitsUsage>& call) -> Result<> {
        const auto sandbox = TRY(context.registry.find(call->sandbox));
        measureUsage(context.services.workers, {sandbox}, [call](const std::vector<api::Usage>& list) {
            call.reply(list.empty() ? std::nullopt : std::optional(list.front()));
        });
        return {};
    });
    router.add<api::UsageList>([&](const rpc::CallOf<api::UsageList>& call) -> Result<> {
        measureUsage(context.services.workers, context.registry.sandboxes(),
                     [call](const std::vector<api::Usage>& list) { call.reply(list); });
        return {};
    });
}

} // namespace paddock::features
