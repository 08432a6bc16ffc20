#include "core/mediation/mediation.h"

namespace paddock::mediation {

Mediation::Mediation(supervisor::Services& services, supervisor::Registry& registry, supervisor::Desk& desk)
    : m_services(services), m_registry(registry), m_desk(desk)
{}

void Mediation::setSecrets(const supervisor::Sandbox& sandbox, std::vector<http::Secret> secrets)
{
    m_secrets[sandbox.record.id] = std::move(secrets);
}

} // namespace paddock::mediation
