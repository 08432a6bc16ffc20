#pragma once

#include "core/features/interception/interception.h"
#include "core/network/secrets/run_secrets.h"

namespace paddock::interception {

/// Keeps the gate in step with each run's secrets, notes when secrets are used, and serves requests of the
/// kind "secret". One for the daemon, on the main loop.
class SecretSync : public QObject {
public:
    SecretSync(supervisor::Services& services, supervisor::Registry& registry,
               supervisor::Approvals& approvals, Interception& interception);

private:
    void onRunBegan(const supervisor::SandboxPtr& sandbox);
    /// Takes back what the policy no longer says. What it newly says has to be asked for.
    void onPolicyChanged(const supervisor::SandboxPtr& sandbox);
    /// After a change to the secrets of a run that has begun.
    void runSecretsChanged(const supervisor::Sandbox& sandbox);
    void noteUse(const supervisor::Sandbox& sandbox, const std::string& env, const std::string& host);

    void grant(const supervisor::SandboxPtr& sandbox, const approvals::Grant& grant,
               const loop::Done<std::string>& done);
    void withdraw(const supervisor::Sandbox& sandbox, const std::string& env);

    supervisor::Services& m_services;

    supervisor::Approvals& m_approvals;
    Interception& m_interception;
    /// When a use was last stored, by sandbox and variable.
    std::map<std::pair<std::string, std::string>, std::int64_t> m_noted;
};

} // namespace paddock::interception
