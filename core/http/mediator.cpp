#include "core/http/mediator.h"

#include "core/http/conversation.h"

namespace paddock::http {

Mediator::Mediator(std::string stateFolder, std::string extraRoots, Observer observer)
    : m_shared(std::make_shared<Shared>(Shared{std::make_shared<Plan>(), std::move(observer),
                                               Tls(std::move(stateFolder), std::move(extraRoots))}))
{}

void Mediator::setPlan(std::shared_ptr<const Plan> plan)
{
    m_shared->plan = std::move(plan);
}

gate::Interceptor::Interest Mediator::interestIn(const policy::Host& host, std::uint16_t port) const
{
    if (const Rule* rule = m_shared->plan->firstRuleFor(host, port))
        return {true, "HTTP rules (" + rule->source + ")"};
    return {!m_shared->plan->secretsFor(host, port).empty()};
}

std::shared_ptr<gate::Carrier> Mediator::take(boost::asio::io_context& io, sys::UniqueFd client,
                                              gate::Handover handover)
{
    const auto conversation =
        std::make_shared<Conversation>(io, m_shared, std::move(client), std::move(handover));
    conversation->start();
    return conversation;
}

} // namespace paddock::http
