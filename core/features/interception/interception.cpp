#include "core/features/interception/interception.h"

#include "core/features/interception/questions.h"
#include "core/features/interception/run_interception.h"

namespace paddock::interception {

using supervisor::Sandbox;
using supervisor::SandboxPtr;

Interception::Interception(supervisor::Services& services, supervisor::Registry& registry,
                           supervisor::Approvals& approvals)
    : m_services(services), m_registry(registry), m_approvals(approvals)
{
    connect(&registry, &supervisor::Registry::runBegan, this, [this](const SandboxPtr& sandbox) {
        followPolicy(*sandbox);
        if (sandbox->spec().dryRun && sandbox->policy()->network.http.empty())
            sandbox->addNotice(
                "this dry run holds nothing back, because no host has an HTTP rule; add [[network.http]] "
                "rules for the hosts whose writes you want to rehearse");
    });
    connect(&registry, &supervisor::Registry::policyChanged, this,
            [this](const SandboxPtr& sandbox) { followPolicy(*sandbox); });
    connect(&approvals, &supervisor::Approvals::grantsChanged, this, [this] {
        for (const auto& sandbox : m_registry.sandboxes())
            if (RunInterception* run = runOf(*sandbox, false))
                run->followGrants();
    });
    approvals.addKind(httpRequestKind([this](const Sandbox& sandbox) {
        const RunInterception* run = runOf(sandbox, false);
        return run ? run->plan() : http::Plan();
    }));
}

void Interception::setSecrets(const Sandbox& sandbox, std::vector<http::Secret> secrets)
{
    if (RunInterception* run = runOf(sandbox, !secrets.empty()))
        run->setSecrets(std::move(secrets));
}

void Interception::followPolicy(const Sandbox& sandbox)
{
    if (RunInterception* run = runOf(sandbox, sandbox.policy() && !sandbox.policy()->network.http.empty()))
        run->followPolicy();
}

RunInterception* Interception::runOf(const Sandbox& sandbox, bool make)
{
    if (!sandbox.liveRun())
        return nullptr;
    auto* run = m_runs.find(sandbox.run());
    if (run || !make)
        return run;
    return &m_runs.add(*sandbox.run(),
                       std::make_unique<RunInterception>(*this, m_registry.findById(sandbox.id())));
}

} // namespace paddock::interception
