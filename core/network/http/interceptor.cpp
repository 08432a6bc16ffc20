#include "core/network/http/interceptor.h"

#include "core/network/http/http_connection.h"
#include "core/policy/model/endpoint.h"

#include <algorithm>

namespace paddock::http {

bool Plan::knows(const policy::Host& host) const
{
    const auto matches = [&](const policy::HostRule& rule) { return rule.matchesHost(host); };
    return std::ranges::any_of(rules, matches, &Rule::host) ||
           std::ranges::any_of(
               secrets, [&](const Secret& secret) { return std::ranges::any_of(secret.hosts, matches); });
}

std::vector<policy::Host> Plan::namedHosts() const
{
    std::vector<policy::Host> hosts;
    const auto add = [&](const policy::HostRule& rule) {
        if (const auto host = rule.onlyHost())
            hosts.push_back(*host);
    };
    for (const Secret& secret : secrets) {
        std::ranges::for_each(secret.hosts, add);
        for (const auto& origin : secret.gateways)
            if (const auto gateway = policy::Endpoint::parse(origin))
                hosts.push_back(gateway->host);
    }
    std::ranges::for_each(rules, add, &Rule::host);
    return hosts;
}

Interceptor::Interceptor(std::string extraRoots, Observer observer)
{
    Tls tls(observer.findRoots, std::move(extraRoots));
    m_shared =
        std::make_shared<Shared>(Shared{std::make_shared<Plan>(), std::move(observer), std::move(tls)});
}

void Interceptor::setLeaf(const std::string& host, std::string pem)
{
    m_shared->tls.setLeaf(host, std::move(pem));
}

void Interceptor::setPlan(std::shared_ptr<const Plan> plan)
{
    m_shared->plan = std::move(plan);
}

gate::Interceptor::Interest Interceptor::interestIn(const policy::Host& host, std::uint16_t port) const
{
    const Plan& plan = *m_shared->plan;
    if (const Rule* rule = plan.firstOpening(host, port))
        return {true, "HTTP rules (" + rule->source + ")"};
    if (!plan.secretsFor(asClientsNameIt(host, port), port).empty())
        return {true};
    return {.wanted = plan.firstRuleFor(host, port) != nullptr, .onlyWeb = true};
}

bool Interceptor::knows(const policy::Host& host) const
{
    return m_shared->plan->knows(host);
}

// The gate calls every port of the user's computer "localhost", while a gateway there may go by an address.
policy::Host Interceptor::asClientsNameIt(const policy::Host& host, std::uint16_t port) const
{
    if (host.text() != "localhost")
        return host;
    for (const Secret& secret : m_shared->plan->secrets)
        for (const auto& origin : secret.gateways)
            if (const auto gateway = policy::Endpoint::parse(origin);
                gateway && gateway->isLoopback() && gateway->port == port)
                return gateway->host;
    return host;
}

std::shared_ptr<gate::InterceptedConnection> Interceptor::take(boost::asio::io_context& io,
                                                               sys::UniqueFd client, gate::Handover handover)
{
    handover.host = asClientsNameIt(handover.host, handover.port);
    const auto httpConnection =
        std::make_shared<HttpConnection>(io, m_shared, std::move(client), std::move(handover));
    httpConnection->start();
    return httpConnection;
}

} // namespace paddock::http
