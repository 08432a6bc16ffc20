#include "core/supervisor/sandboxes/run_credentials.h"

#include "core/isolation/rootfs/prepared.h"
#include "core/network/http/authority.h"

#include <algorithm>

namespace paddock::supervisor {

secrets::Owner ownerOf(const sys::Caller& caller, std::shared_ptr<const std::atomic<bool>> cancelled)
{
    return {.environment = caller.environment,
            .home = caller.home(),
            .cancelled = [cancelled = std::move(cancelled)] { return cancelled && *cancelled; }};
}

void maskSecret(Recorder& recorder, const secrets::Held& held)
{
    // A stored command gets the value back from the variable that the mask names.
    const bool isVariable = held.secret.source() == policy::Secret::Source::Environment;
    recorder.learnSecret(isVariable ? held.secret.sourceName() : held.secret.env, held.value);
}

void maskProxyPasswords(Recorder& recorder, const policy::Proxies& proxies)
{
    for (const auto& proxy : {proxies.plain, proxies.secure})
        if (proxy && *proxy)
            recorder.learnSecrets({{"PROXY_PASSWORD", (*proxy)->password}});
}

Result<secrets::TrustBundle> trustBundle(const std::string& stateFolder, const std::string& extraRoots)
{
    const std::string authority = TRY(http::authorityCertificate(stateFolder));
    return secrets::TrustBundle::make(stateFolder + "/cache/trust", extraRoots + '\n' + authority);
}

Result<RunCredentials> RunCredentials::gather(const std::string& stateFolder, const BootJob& job,
                                              const std::string& extraRoots)
{
    const policy::Policy& policy = *job.policy;
    RunCredentials gathered;
    if (!policy.secrets.empty())
        gathered.m_runSecrets = TRY(secrets::RunSecrets::fill(
            policy.secrets, ownerOf(job.caller, job.cancelled), stateFolder, gathered.m_notices));
    const bool opensTls =
        !policy.network.http.empty() ||
        std::ranges::any_of(gathered.m_runSecrets.held(),
                            [](const auto& held) { return !held.secret.plain; }) ||
        std::ranges::any_of(policy.secrets, [](const auto& setting) { return setting.value.ask; });
    if (opensTls || !extraRoots.empty())
        gathered.m_bundle = TRY(trustBundle(stateFolder, extraRoots));
    return gathered;
}

void RunCredentials::cover(rootfs::Request& root) const
{
    if (m_bundle && !rootfs::hasImage(root))
        root.covers = m_bundle->covers();
}

Result<std::shared_ptr<secrets::RunSecrets>> RunCredentials::deliver(const rootfs::Request& root,
                                                                     const backend::Publisher& publisher,
                                                                     std::vector<std::string>& notices)
{
    notices.insert(notices.end(), m_notices.begin(), m_notices.end());
    if (m_bundle)
        m_runSecrets.trustVariables =
            TRY(m_bundle->install(std::bind_front(&backend::Publisher::copy, &publisher),
                                  root.caller.environment, !root.covers.empty()));
    return std::make_shared<secrets::RunSecrets>(std::move(m_runSecrets));
}

} // namespace paddock::supervisor
