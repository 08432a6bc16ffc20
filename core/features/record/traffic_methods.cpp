#include "core/features/common/methods.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

/// Answers its call once the gate lets go of it, which also happens if the gate closes first.
class TrafficAnswer {
public:
    TrafficAnswer(loop::Workers& workers, rpc::Call call) : m_workers(workers), m_call(std::move(call)) {}
    TrafficAnswer(const TrafficAnswer&) = delete;
    TrafficAnswer& operator=(const TrafficAnswer&) = delete;
    ~TrafficAnswer()
    {
        m_workers.toMain([call = std::move(m_call), connections = std::move(m_connections)] {
            Json list = Json::array();
            for (const auto& each : connections)
                list.push_back(
                    {{"connection", each.connection}, {"sent", each.sent}, {"received", each.received}});
            call.reply(std::move(list));
        });
    }

    void add(gate::Traffic traffic) { m_connections.push_back(traffic); }

private:
    loop::Workers& m_workers;
    rpc::Call m_call;
    std::vector<gate::Traffic> m_connections;
};

Result<> measureTraffic(Context& context, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    const auto answer = std::make_shared<TrafficAnswer>(context.services.workers, call);
    // A suspended sandbox's gate would answer only when it resumes.
    if (sandbox->run && !sandbox->run->isEnding() && sandbox->record.state == supervisor::State::Running)
        sandbox->run->gate().measure([answer](gate::Traffic traffic) { answer->add(traffic); });
    return {};
}

} // namespace

void addTrafficMethods(rpc::Router& router, Context& context)
{
    router.add("network.traffic", "sandbox", std::bind_front(measureTraffic, std::ref(context)));
}

} // namespace paddock::features
