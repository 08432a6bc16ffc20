#pragma once

#include "core/network/http/secret.h"
#include "core/supervisor/approvals/approvals.h"
#include "core/supervisor/sandboxes/per_run.h"

/// Joins each run to core/network/http: gives it the rules and secrets, and takes its events and questions.
namespace paddock::interception {

class RunInterception;

/// One for the daemon, on the main loop. A run with no HTTP rule and no secret gets nothing from it.
class Interception : public QObject {
    Q_OBJECT

public:
    Interception(supervisor::Services& services, supervisor::Registry& registry,
                 supervisor::Approvals& approvals);

    /// Replaces the secrets of the sandbox's run, from its next request on. Call it at Registry::runBegan or
    /// at any later time. They are forgotten when the run ends.
    void setSecrets(const supervisor::Sandbox& sandbox, std::vector<http::Secret> secrets);

signals:
    /// The value is being sent to `host`. The request's `http` event follows when its reply has ended.
    void secretUsed(const paddock::supervisor::Sandbox& sandbox, const std::string& name,
                    const std::string& host);

private:
    friend class RunInterception;

    /// Null if the sandbox is not running, or has needed none so far and `make` is false.
    RunInterception* runOf(const supervisor::Sandbox& sandbox, bool make);
    void followPolicy(const supervisor::Sandbox& sandbox);

    supervisor::Services& m_services;
    supervisor::Registry& m_registry;
    supervisor::Approvals& m_approvals;
    supervisor::PerRun<RunInterception> m_runs;
};

} // namespace paddock::interception
