#include "core/policy/meanings.h"

#include <fmt/format.h>

namespace paddock::policy {
namespace {

/// `portless` completes the destination when the rule names no port.
Result<Meaning> readRule(const Input& input, SettingList<HostRule> Policy::Network::* list,
                         std::string_view sentence, std::string_view portless, Grant::Effect effect)
{
    const auto rule = TRY(parseHostRule(input.text));
    std::string_view hosts = rule.text();
    std::string ports(portless);
    if (rule.namesPort()) {
        const auto port = hosts.substr(hosts.rfind(':') + 1);
        ports = port == "*" ? "any port" : fmt::format("port {}", port);
        hosts.remove_suffix(port.size() + 1);
    }
    const auto destination = hosts.starts_with("*.") ? fmt::format("every host below {}", hosts.substr(2))
                             : hosts.contains('/')   ? fmt::format("every address in {}", hosts)
                                                     : std::string(hosts);
    return Meaning{rule.text(),
                   {fmt::format(fmt::runtime(sentence), destination, ports), effect},
                   appending(&Policy::network, list, rule),
                   rule.text()};
}

} // namespace

Result<Meaning> readNetworkDefault(const Input& input)
{
    const auto meaning = [&](NetworkDefault value, Grant grant) {
        return Meaning{input.text, std::move(grant),
                       assigning(&Policy::network, &Policy::Network::byDefault, value)};
    };
    if (input.text == "deny")
        return meaning(NetworkDefault::Deny,
                       {"Hosts that no rule allows are denied without asking you.", Grant::Effect::Narrows});
    if (input.text == "log")
        return meaning(NetworkDefault::Log, {"The sandbox may connect to any public host without asking you.",
                                             Grant::Effect::Widens});
    return meaning(NetworkDefault::Ask, {"You are asked about hosts that no rule allows."});
}

Result<Meaning> readAllow(const Input& input)
{
    return readRule(input, &Policy::Network::allow, "The sandbox may connect to {} on {}.",
                    "ports 80 and 443", Grant::Effect::Widens);
}

Result<Meaning> readAllowPrivate(const Input& input)
{
    return readRule(input, &Policy::Network::allowPrivate,
                    "The sandbox may connect to {} on {}, even on this computer or your local network.",
                    "ports 80 and 443", Grant::Effect::Widens);
}

Result<Meaning> readDeny(const Input& input)
{
    return readRule(input, &Policy::Network::deny, "Connections to {} on {} are always denied.", "any port",
                    Grant::Effect::Narrows);
}

} // namespace paddock::policy
