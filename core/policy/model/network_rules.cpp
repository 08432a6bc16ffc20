#include "core/policy/model/network_rules.h"

#include <algorithm>

namespace paddock::policy {
namespace {

Decision decidedBy(Verdict verdict, std::string_view list, const HostRule& rule)
{
    std::string words = std::string(list) + " " + rule.text();
    if (!rule.source().empty())
        words += " (" + rule.source() + ")";
    return {verdict, std::move(words)};
}

std::optional<Decision> findDenial(const std::vector<HostRule>& rules, const Host& host, std::uint16_t port)
{
    // A denied IPv4 address stays denied behind NAT64.
    const Host unwrapped = host.address() ? Host(host.address()->unwrapped()) : host;
    for (const auto& rule : rules)
        if ((rule.matchesHost(host) || rule.matchesHost(unwrapped)) &&
            (!rule.namesPort() || rule.matchesPort(port)))
            return decidedBy(Verdict::Deny, "deny", rule);
    return std::nullopt;
}

std::optional<Decision> findAllowance(const std::vector<HostRule>& rules, std::string_view list,
                                      const Host& host, std::uint16_t port)
{
    for (const auto& rule : rules)
        if (rule.matchesHost(host) && rule.matchesPort(port))
            return decidedBy(Verdict::Allow, list, rule);
    return std::nullopt;
}

} // namespace

std::string_view nameOf(NetworkDefault value)
{
    return value == NetworkDefault::Ask ? "ask" : value == NetworkDefault::Deny ? "deny" : "log";
}

std::string_view nameOf(Verdict verdict)
{
    return verdict == Verdict::Allow ? "allow" : verdict == Verdict::Deny ? "deny" : "hold";
}

Decision NetworkRules::decide(const Host& host, std::uint16_t port) const
{
    if (host.address() && host.address()->isPrivate())
        return decideAddress(host, port, *host.address());
    if (auto denial = findDenial(deny, host, port))
        return *denial;
    if (auto allowance = findAllowance(allow, "allow", host, port))
        return *allowance;
    if (auto allowance = findAllowance(allowPrivate, "allow_private", host, port))
        return *allowance;
    if (const auto denial = findDenial(quiet, host, port))
        return {Verdict::Deny, denial->rule + ", quietly", true, true};
    const Verdict verdict = byDefault == NetworkDefault::Ask    ? Verdict::Hold
                            : byDefault == NetworkDefault::Deny ? Verdict::Deny
                                                                : Verdict::Allow;
    return {verdict, "default: " + std::string(nameOf(byDefault)), true};
}

bool NetworkRules::allowsName(const Host& host) const
{
    const auto matches = [&](const HostRule& rule) { return rule.matchesHost(host); };
    return !deniesName(host) &&
           (std::ranges::any_of(allow, matches) || std::ranges::any_of(allowPrivate, matches) ||
            (byDefault == NetworkDefault::Log && std::ranges::none_of(quiet, matches)));
}

bool NetworkRules::deniesName(const Host& host) const
{
    return std::ranges::any_of(
        deny, [&](const HostRule& rule) { return rule.matchesHost(host) && !rule.namesPort(); });
}

Decision NetworkRules::decideAddress(const Host& host, std::uint16_t port, const Address& address) const
{
    const Host literal(address);
    for (const Host* form : {&host, &literal})
        if (auto denial = findDenial(deny, *form, port))
            return *denial;
    if (!address.isPrivate())
        return {Verdict::Allow, "public address", true};
    for (const Host* form : {&host, &literal})
        if (auto allowance = findAllowance(allowPrivate, "allow_private", *form, port))
            return *allowance;
    return {byDefault == NetworkDefault::Deny ? Verdict::Deny : Verdict::Hold,
            literal.text() + " is a private address, which needs allow_private", true};
}

} // namespace paddock::policy
