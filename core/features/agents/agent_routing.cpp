#include "core/features/agents/agent_routing.h"

#include "core/supervisor/sandboxes/rules.h"
#include "core/supervisor/sandboxes/stored_keys.h"

#include <algorithm>

namespace paddock::features {

void describeRouting(const supervisor::Services& services, const agents::Profile& profile,
                     agents::Owner& owner, api::AgentProfile& described)
{
    const auto layers =
        supervisor::layersFor(services, {{.project = owner.project}}, layers::Unaccepted::UseLastTrusted);
    const auto routed = supervisor::routeWithStoredKeys(
        services, profile, {owner.caller, owner.project, layers ? policy::merge(*layers) : policy::Policy()});
    if (!routed) {
        described.refusal = routed.error().message();
        return;
    }

    owner.routing = routed->routing;
    const agents::Routing& routing = owner.routing;
    described.hosts = routing.hosts;
    described.notices = routing.notices;
    for (const auto& [provider, endpoint, namedBy] : routing.gateways) {
        const api::AgentGateway gateway{provider, endpoint.origin(), namedBy};
        if (std::ranges::count(described.gateways, gateway) == 0)
            described.gateways.push_back(gateway);
        if (const std::string host = endpoint.host.withPort(endpoint.port);
            std::ranges::count(described.hosts, host) == 0)
            described.hosts.push_back(host);
    }
    for (const auto& key : routing.keys) {
        const bool isSet = !key.command.empty() || key.isStored || routed->keysFromFiles.contains(key.env) ||
                           !owner.caller.variable(key.env).empty();
        described.keys.push_back({key.env, key.hosts, isSet});
        if (isSet)
            owner.keys[key.env] = "a placeholder";
    }
}

} // namespace paddock::features
