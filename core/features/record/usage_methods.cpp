#include "core/features/record/methods.h"

#include "core/api/types/usage.h"
#include "core/supervisor/sandboxes/run.h"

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

std::optional<api::Usage> usageOf(const UsageCount& count)
{
    auto* run = count.sandbox->run();
    if (!run || run != count.run)
        return std::nullopt;
    const auto usage = run->limits().usage();
    const auto traffic = run->countTraffic({count.sent, count.received});
    return api::Usage{.sandbox = count.sandbox->name(),
                      .memory = usage.memory,
                      .cpus = usage.cpus,
                      .processes = usage.processes,
                      .disk = usage.disk,
                      .timeMs = usage.time.count(),
                      .sent = traffic.sent,
                      .received = traffic.received};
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
        if (!sandbox->run())
            continue;
        counts->push_back({sandbox, sandbox->run()});
        if (sandbox->run()->isEnding() || sandbox->state() != supervisor::State::Running)
            continue;
        // Connections close on the gate's thread, so there none is counted as both open and closed.
        sandbox->run()->gate().measure([counts, &count = counts->back()](gate::Traffic open) {
            if (!std::exchange(count.begun, true)) {
                count.sent = count.run->closedTraffic().sent;
                count.received = count.run->closedTraffic().received;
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
