#include "core/features/record/methods.h"

#include "core/api/types/usage.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::features {
namespace {

Result<> measureTraffic(Context& context, const rpc::CallOf<api::NetworkTraffic>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const auto answer = [call](const Result<runner::Measure::Reply>& measured) {
        std::vector<api::Traffic> connections;
        for (const auto& traffic : measured.value_or(runner::Measure::Reply()).open)
            connections.push_back({traffic.connection, traffic.sent, traffic.received});
        call.reply(connections);
    };
    if (const supervisor::Run* run = sandbox->liveRun())
        run->runner().call(runner::Measure{}, answer);
    else
        call.reply({});
    return {};
}

} // namespace

void addTrafficMethods(rpc::Router& router, Context& context)
{
    router.add(measureTraffic, context);
}

} // namespace paddock::features
