#include "core/policy/model/key_readers.h"

#include "core/base/resources/resources.h"
#include "core/base/text/bytes.h"
#include "core/policy/model/paths.h"
#include "core/policy/model/proxy.h"

#include <fmt/format.h>

namespace paddock::policy {
namespace {

/// `portless` completes the destination when the rule names no port.
Result<Meaning> readRule(const Input& input, SettingList<HostRule> Policy::Network::* list,
                         std::string_view sentence, std::string_view portless, Permission::Effect effect)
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
    const auto meaning = [&](NetworkDefault value, Permission grant) {
        return Meaning{input.text, std::move(grant),
                       assigning(&Policy::network, &Policy::Network::byDefault, value)};
    };
    if (input.text == "deny")
        return meaning(NetworkDefault::Deny, {"Hosts that no rule allows are denied without asking you.",
                                              Permission::Effect::Narrows});
    if (input.text == "log")
        return meaning(NetworkDefault::Log, {"The sandbox may connect to any public host without asking you.",
                                             Permission::Effect::Widens});
    return meaning(NetworkDefault::Ask, {"You are asked about hosts that no rule allows."});
}

Result<Meaning> readAllow(const Input& input)
{
    return readRule(input, &Policy::Network::allow, "The sandbox may connect to {} on {}.",
                    "ports 80 and 443", Permission::Effect::Widens);
}

Result<Meaning> readAllowPrivate(const Input& input)
{
    return readRule(input, &Policy::Network::allowPrivate,
                    "The sandbox may connect to {} on {}, even on this computer or your local network.",
                    "ports 80 and 443", Permission::Effect::Widens);
}

Result<Meaning> readDeny(const Input& input)
{
    return readRule(input, &Policy::Network::deny, "Connections to {} on {} are always denied.", "any port",
                    Permission::Effect::Narrows);
}

Result<Meaning> readDenyQuietly(const Input& input)
{
    return readRule(input, &Policy::Network::denyQuietly,
                    "Connections to {} on {} are denied without a word, unless a rule allows them.",
                    "any port", Permission::Effect::Narrows);
}

std::vector<std::string_view> presetChoices()
{
    constexpr std::string_view folder = "presets/";
    std::vector<std::string_view> names;
    for (const auto& file : resources::under(folder))
        names.push_back(file.name.substr(folder.size(), file.name.rfind('.') - folder.size()));
    return names;
}

Result<Meaning> readPreset(const Input& input)
{
    return Meaning{
        input.text,
        {fmt::format("The sandbox may connect to the hosts of the preset {}, which `paddock presets` "
                     "lists, even to mirrors on your local network.",
                     inQuotes(input.text)),
         Permission::Effect::Widens},
        appending(&Policy::network, &Policy::Network::presets, input.text),
        input.text};
}

Result<Meaning> readHostPort(const Input& input)
{
    if (input.number < 1 || input.number > 65535)
        return refuse("a port is from 1 to 65535");
    const auto port = static_cast<std::uint16_t>(input.number);
    return Meaning{
        std::to_string(port),
        {fmt::format("The sandbox may use the service on this computer's localhost:{}. What it writes "
                     "there is real, and is not reviewed.",
                     port),
         Permission::Effect::Widens},
        appending(&Policy::network, &Policy::Network::hostPorts, port),
        std::to_string(port)};
}

Result<Meaning> readCaFile(const Input& input)
{
    const auto path = TRY(normalPath(input.text));
    return Meaning{
        text::visible(path),
        {fmt::format("Paddock and the sandbox trust the certificate authorities that {} holds at each "
                     "start. Those can pose as any site.",
                     inQuotes(path)),
         Permission::Effect::Widens},
        assigning(&Policy::network, &Policy::Network::caFile, path)};
}

Result<Meaning> readProxy(const Input& input)
{
    const auto apply = assigning(&Policy::network, &Policy::Network::proxy, input.text);
    if (input.text == "none")
        return Meaning{input.text, {"Connections go through no proxy."}, apply};
    const auto proxy = TRY(Proxy::parse(input.text));
    return Meaning{proxy.text() + (proxy.password.empty() ? "" : " (with a password)"),
                   {fmt::format("Connections go through the proxy {}.", proxy.text())},
                   apply};
}

Result<Meaning> readNoProxy(const Input& input)
{
    if (input.text.empty() || input.text.find_first_of(", ") != std::string::npos)
        return refuse("name one domain, address or range in each element");
    return Meaning{text::visible(input.text),
                   {fmt::format("Connections to {} go around your proxy.", inQuotes(input.text)),
                    Permission::Effect::Widens},
                   appending(&Policy::network, &Policy::Network::noProxy, input.text),
                   input.text};
}

} // namespace paddock::policy
