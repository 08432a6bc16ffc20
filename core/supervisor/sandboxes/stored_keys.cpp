#include "core/supervisor/sandboxes/stored_keys.h"

#include "core/api/types/secrets.h"
#include "core/network/secrets/sources.h"
#include "core/record/database/secret_tables.h"

#include <algorithm>
#include <iterator>
#include <set>

namespace paddock::supervisor {

Result<agents::Routed> routeWithStoredKeys(const Services& services, const agents::Profile& profile,
                                           agents::RoutingInputs inputs)
{
    auto routed = TRY(agents::route(profile, inputs));
    auto names = TRY(database::readKeyringNames(*TRY(services.borrowReader())));
    std::ranges::move(secrets::namesInMemory(), std::back_inserter(names));
    std::set<std::string> stored;
    for (const auto& key : routed.routing.keys)
        if (key.command.empty() && inputs.caller.variable(key.env).empty() &&
            !routed.keysFromFiles.contains(key.env) && !agents::isHandedIn(key.env, inputs.policy.env) &&
            std::ranges::count(names, api::agentKeyName(key.env)) > 0)
            stored.insert(key.env);
    if (stored.empty())
        return routed;

    // Which providers and hosts are in use may depend on whether there is a key.
    for (const auto& variable : stored)
        inputs.caller.environment[variable] = "a key that Paddock has stored";
    routed = TRY(agents::route(profile, inputs));
    for (auto& key : routed.routing.keys)
        key.isStored = stored.contains(key.env);
    return routed;
}

std::string sourceOf(const agents::RoutedKey& key)
{
    return key.isStored ? "keyring:" + api::agentKeyName(key.env) : "env:" + key.env;
}

} // namespace paddock::supervisor
