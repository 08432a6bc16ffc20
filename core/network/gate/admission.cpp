#include "core/network/gate/admission.h"

#include "core/network/gate/sockets.h"

#include <algorithm>

namespace paddock::gate {
namespace {

using policy::Verdict;

constexpr const char* ownPortRule = "Paddock's own port, which no rule can open";

/// The user's yes outweighs a default, and nothing outweighs a deny rule.
policy::Decision withGrant(policy::Decision decision, const std::string& grant)
{
    if (decision.verdict == Verdict::Deny && !decision.byDefault)
        return decision;
    return {Verdict::Allow, grant};
}

} // namespace

Admission::Admission(policy::Host host, std::uint16_t port, const Options& options)
    : m_host(std::move(host)), m_port(port)
{
    if (m_host.address())
        m_addresses = {*m_host.address()};
    for (const auto& route : options.routes)
        if (route.host == m_host.text() && route.port == port) {
            m_routedPort = route.loopbackPort;
            m_addresses = {policy::Address::fromV4(INADDR_LOOPBACK)};
        }
    m_forbiddenIfLocal = std::ranges::count(options.forbiddenPorts, dialPort()) > 0;
}

Admission Admission::toHostPort(std::uint16_t port, std::string rule, const Options& options)
{
    Admission admission(policy::Host::parse("localhost").value(), port, options);
    admission.m_routedPort = port;
    admission.m_addresses = {policy::Address::fromV4(INADDR_LOOPBACK),
                             policy::Address(std::to_array(in6addr_loopback.s6_addr))};
    admission.m_nameGrant = std::move(rule);
    return admission;
}

policy::Proxies::Choice Admission::proxy(const policy::Proxies& proxies) const
{
    return m_routedPort ? std::nullopt : proxies.choose(m_host, m_port, m_addresses);
}

void Admission::grant(const std::optional<policy::Address>& privateAddress, std::string rule)
{
    if (privateAddress) {
        m_grantedAddress = privateAddress;
        m_addressGrant = std::move(rule);
    } else {
        m_nameGrant = std::move(rule);
    }
}

void Admission::forgetLookup()
{
    if (!m_host.address() && !m_routedPort)
        m_addresses.clear();
}

Admission::Decision Admission::judge(const policy::NetworkRules& rules) const
{
    if (m_host.address() && m_host.address()->isPrivate())
        return judgeAddress(rules, *m_host.address(), {});

    auto name = rules.decide(m_host, m_port);
    if (name.byDefault && !m_opening.empty())
        name = {Verdict::Allow, m_opening};
    if (m_nameGrant)
        name = withGrant(std::move(name), *m_nameGrant);
    if (name.verdict == Verdict::Allow && m_leftToProxy) {
        if (m_forbiddenIfLocal)
            return {Verdict::Deny, ownPortRule};
        return {Verdict::Allow, name.rule, std::nullopt, {policy::Address()}};
    }
    if (name.verdict != Verdict::Allow || m_addresses.empty())
        return {name.verdict, name.rule, std::nullopt, {}, name.quiet};

    // Go on with the addresses that are allowed. Only if there are none, ask about one. That is IPv4 where
    // there is a choice, since a local server is likeliest to listen there.
    const auto rank = [](const Decision& decision) {
        if (decision.verdict == Verdict::Hold)
            return decision.privateAddress->isV4() ? 2 : 1;
        return decision.verdict == Verdict::Allow ? 3 : 0;
    };
    std::optional<Decision> best;
    for (const auto& address : m_addresses) {
        auto decision = judgeAddress(rules, address, name.rule);
        if (!best || rank(decision) > rank(*best))
            best = std::move(decision);
        else if (decision.verdict == Verdict::Allow)
            best->addresses.push_back(address);
    }
    return *best;
}

Admission::Decision Admission::judgeAddress(const policy::NetworkRules& rules, const policy::Address& address,
                                            const std::string& nameRule) const
{
    const auto privateAddress = address.isPrivate() && !m_routedPort ? std::optional(address) : std::nullopt;
    if (m_forbiddenIfLocal && isLocal(address))
        return {Verdict::Deny, ownPortRule, privateAddress};
    if (m_routedPort)
        return {Verdict::Allow, nameRule, std::nullopt, {address}};

    auto decision = rules.decideAddress(m_host, m_port, address);
    if (m_grantedAddress == address)
        decision = withGrant(std::move(decision), m_addressGrant);
    if (decision.verdict != Verdict::Allow)
        return {decision.verdict, decision.rule, privateAddress};
    return {Verdict::Allow, privateAddress ? decision.rule : nameRule, privateAddress, {address}};
}

} // namespace paddock::gate
