#include "core/features/record/methods.h"

#include "core/api/types/usage.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::features {
namespace {

/// A runner that hangs must not keep the others' figures back.
constexpr std::chrono::seconds usagePatience{2};

/// Calls `done` with the usage of those that run.
void measureUsage(QObject& context, const std::vector<supervisor::SandboxPtr>& sandboxes,
                  std::function<void(const std::vector<api::Usage>&)> done)
{
    const auto found = std::make_shared<std::map<std::size_t, api::Usage>>();
    const auto measuring = loop::whenReleased(
        context,
        [found, done = std::move(done)] {
            std::vector<api::Usage> list;
            list.reserve(found->size());
            for (const auto& [at, usage] : *found)
                list.push_back(usage);
            done(list);
        },
        usagePatience);
    for (std::size_t at = 0; at < sandboxes.size(); ++at) {
        const supervisor::Run* run = sandboxes[at]->run();
        if (!run)
            continue;
        run->runner().call(runner::Measure{}, [found, measuring, at, name = sandboxes[at]->name()](
                                                  const Result<runner::Measure::Reply>& measured) {
            if (!measured)
                return;
            const limits::Usage& usage = measured->usage;
            (*found)[at] = {.sandbox = name,
                            .memory = usage.memory,
                            .cpus = usage.cpus,
                            .processes = usage.processes,
                            .disk = usage.disk,
                            .timeMs = usage.time.count(),
                            .sent = measured->sent,
                            .received = measured->received};
        });
    }
}

} // namespace

void addUsageMethods(rpc::Router& router, Context& context)
{
    router.add<api::LimitsUsage>([&](const rpc::CallOf<api::LimitsUsage>& call) -> Result<> {
        const auto sandbox = TRY(context.registry.find(call->sandbox));
        measureUsage(context.registry, {sandbox}, [call](const std::vector<api::Usage>& list) {
            call.reply(list.empty() ? std::nullopt : std::optional(list.front()));
        });
        return {};
    });
    router.add<api::UsageList>([&](const rpc::CallOf<api::UsageList>& call) -> Result<> {
        measureUsage(context.registry, context.registry.sandboxes(),
                     [call](const std::vector<api::Usage>& list) { call.reply(list); });
        return {};
    });
}

} // namespace paddock::features
