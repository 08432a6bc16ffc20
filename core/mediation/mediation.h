#pragma once

#include "core/http/secret.h"
#include "core/supervisor/desk.h"

/// Joins each run to core/http: gives it the rules and secrets, and takes its events and questions.
namespace paddock::mediation {

/// One for the daemon, on the main loop.
class Mediation : public QObject {
    Q_OBJECT

public:
    Mediation(supervisor::Services& services, supervisor::Registry& registry, supervisor::Desk& desk);

    /// Replaces the secrets of the sandbox's run, from its next request on. Call it at Registry::runBegan or
    /// at any later time. They are forgotten when the run ends.
    void setSecrets(const supervisor::Sandbox& sandbox, std::vector<http::Secret> secrets);

signals:
    /// The value is being sent to `host`. The request's `http` event follows when its reply has ended.
    void secretUsed(const paddock::supervisor::Sandbox& sandbox, const std::string& name,
                    const std::string& host);

private:
    supervisor::Services& m_services;
    supervisor::Registry& m_registry;
    supervisor::Desk& m_desk;
    std::map<std::string, std::vector<http::Secret>> m_secrets;
};

} // namespace paddock::mediation
