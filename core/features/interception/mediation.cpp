#include "core/features/interception/mediation.h"

#include "core/features/interception/mediated_run.h"
#include "core/features/interception/questions.h"

namespace paddock::mediation {

using supervisor::Sandbox;
using supervisor::SandboxPtr;

Mediation::Mediation(supervisor::Services& services, supervisor::Registry& registry, supervisor::Desk& desk)
    : m_services(services), m_registry(registry), m_desk(desk)
{
    connect(&registry, &supervisor::Registry::runBegan, this, [this](const SandboxPtr& sandbox) {
        followPolicy(*sandbox);
        if (sandbox->record.spec.dryRun && sandbox->policy->network.http.empty())
            sandbox->record.notices.emplace_back(
                "this dry run holds nothing back, because no host has an HTTP rule; add [[network.http]] "
                "rules for the hosts whose writes you want to rehearse");
    });
    connect(&registry, &supervisor::Registry::policyChanged, this,
            [this](const SandboxPtr& sandbox) { followPolicy(*sandbox); });
    connect(&desk, &supervisor::Desk::grantsChanged, this, [this] {
        for (const auto& sandbox : m_registry.sandboxes())
            if (MediatedRun* run = runOf(*sandbox, false))
                run->followGrants();
    });
    desk.addKind(httpRequestKind([this](const Sandbox& sandbox) {
        const MediatedRun* run = runOf(sandbox, false);
        return run ? run->plan() : http::Plan();
    }));
}

void Mediation::setSecrets(const Sandbox& sandbox, std::vector<http::Secret> secrets)
{
    if (MediatedRun* run = runOf(sandbox, !secrets.empty()))
        run->setSecrets(std::move(secrets));
}

void Mediation::followPolicy(const Sandbox& sandbox)
{
    if (MediatedRun* run = runOf(sandbox, sandbox.policy && !sandbox.policy->network.http.empty()))
        run->followPolicy();
}

MediatedRun* Mediation::runOf(const Sandbox& sandbox, bool make)
{
    if (!sandbox.run || sandbox.run->isEnding())
        return nullptr;
    auto* run = sandbox.run->findChild<MediatedRun*>(QString(), Qt::FindDirectChildrenOnly);
    return run || !make ? run : new MediatedRun(*this, m_registry.findById(sandbox.record.id));
}

} // namespace paddock::mediation
