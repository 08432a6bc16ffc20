#include "core/features/record/methods.h"

#include "core/api/types/usage.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::features {
namespace {

/// Answers its call once the gate lets go of it, which also happens if the gate closes first.
class TrafficAnswer {
public:
    TrafficAnswer(loop::Workers& workers, rpc::Awaiting<api::NetworkTraffic::Reply> call)
        : m_workers(workers), m_call(std::move(call))
    {}
    TrafficAnswer(const TrafficAnswer&) = delete;
    TrafficAnswer& operator=(const TrafficAnswer&) = delete;
    ~TrafficAnswer()
    {
        m_workers.toMain(
            [call = std::move(m_call), connections = std::move(m_connections)] { call.reply(connections); });
    }

    void add(gate::Traffic traffic)
    {
        m_connections.push_back({traffic.connection, traffic.sent, traffic.received});
    }

private:
    loop::Workers& m_workers;
    rpc::Awaiting<api::NetworkTraffic::Reply> m_call;
    std::vector<api::Traffic> m_connections;
};

Result<> measureTraffic(Context& context, const rpc::CallOf<api::NetworkTraffic>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const auto answer = std::make_shared<TrafficAnswer>(context.services.workers, call);
    // A suspended sandbox's gate would answer only when it resumes.
    if (sandbox->run() && !sandbox->run()->isEnding() && sandbox->state() == supervisor::State::Running)
        sandbox->run()->gate().measure([answer](gate::Traffic traffic) { answer->add(traffic); });
    return {};
}

} // namespace

void addTrafficMethods(rpc::Router& router, Context& context)
{
    router.add(measureTraffic, context);
}

} // namespace paddock::features
