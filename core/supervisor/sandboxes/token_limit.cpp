#include "core/supervisor/sandboxes/token_limit.h"

#include "core/network/secrets/run_secrets.h"
#include "core/setup/agents/profiles.h"
#include "core/supervisor/sandboxes/run.h"

#include <algorithm>

namespace paddock::supervisor {

Result<> checkTokenLimit(const Services& services, const Sandbox& sandbox, const limits::Limits& limits)
{
    const Run* run = sandbox.liveRun();
    if (!limits.tokens || !run || sandbox.spec().agent.empty())
        return {};
    const auto profile = TRY(agents::findProfile(services.places.config, sandbox.spec().agent));
    const auto hasKey = std::ranges::any_of(
        run->secrets().held(), [](const auto& held) { return held.secret.isAgents && !held.secret.plain; });
    auto hosts = profile.hosts;
    hosts.emplace_back("localhost");
    const auto hasRule = std::ranges::any_of(hosts, [&](const std::string& named) {
        const auto host = policy::Host::parse(named.substr(0, named.rfind(':')));
        return host && std::ranges::any_of(sandbox.policy()->network.http, [&](const auto& rule) {
                   return rule.value.host.matchesHost(*host);
               });
    });
    if (hasKey || hasRule || !profile.reports.tokens.empty())
        return {};
    return fail(Error::Code::Unsupported,
                "the limit on tokens cannot be held: " + sandbox.spec().agent +
                    " has no API key here, so the gate does not see its requests, and it reports no tokens "
                    "itself; give it a key, or lift the limit with `--tokens none`");
}

} // namespace paddock::supervisor
