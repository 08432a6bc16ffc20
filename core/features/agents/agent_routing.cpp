#include "core/features/agents/agent_routing.h"

#include "core/supervisor/sandboxes/rules.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::features {

Json routingJson(supervisor::Services& services, const agents::Profile& profile, agents::Owner& owner)
{
    const auto layers =
        supervisor::layersFor(services, {.project = owner.project}, layers::Unaccepted::UseLastTrusted);
    const auto routed = agents::route(
        profile, {owner.caller, owner.project, layers ? policy::merge(*layers) : policy::Policy()});
    Json fields{{"hosts", Json::array()},
                {"keys", Json::array()},
                {"gateways", Json::array()},
                {"notices", Json::array()},
                {"refusal", routed ? Json() : Json(routed.error().message())}};
    if (!routed)
        return fields;

    owner.routing = routed->routing;
    const agents::Routing& routing = owner.routing;
    fields["hosts"] = routing.hosts;
    fields["notices"] = routing.notices;
    for (const auto& [provider, endpoint, namedBy] : routing.gateways) {
        const Json gateway{{"provider", provider}, {"origin", endpoint.origin()}, {"named_by", namedBy}};
        if (std::count(fields["gateways"].begin(), fields["gateways"].end(), gateway) == 0)
            fields["gateways"].push_back(gateway);
        if (const Json host = endpoint.host.withPort(endpoint.port);
            std::count(fields["hosts"].begin(), fields["hosts"].end(), host) == 0)
            fields["hosts"].push_back(host);
    }
    for (const auto& key : routing.keys) {
        const bool isSet = routed->keysFromFiles.contains(key.env) || !owner.caller.variable(key.env).empty();
        fields["keys"].push_back({{"env", key.env}, {"hosts", key.hosts}, {"set", isSet}});
        if (isSet)
            owner.keys[key.env] = "a placeholder";
    }
    return fields;
}

} // namespace paddock::features
