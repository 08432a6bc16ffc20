#pragma once

#include "core/features/interception/interception.h"
#include "core/network/http/interceptor.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::interception {

/// The main loop's side of one run's http::Interceptor. The Run owns it.
class RunInterception : public QObject {
    Q_OBJECT

public:
    RunInterception(Interception& interception, const supervisor::SandboxPtr& sandbox);

    const http::Plan& plan() const { return m_plan; }
    /// Each of these hands the gate a new plan.
    void followPolicy();
    void followGrants();
    void setSecrets(std::vector<http::Secret> secrets);

private:
    using OnMain = std::function<void(const supervisor::SandboxPtr&)>;

    http::Observer observer(const std::shared_ptr<supervisor::Recorder>& recorder);
    /// From the gate's thread. `task` is dropped if the run has gone.
    void onMain(OnMain task);
    /// From the main loop. `task` is dropped if the run is ending.
    void onGate(std::function<void()> task);
    void publish();
    void ask(const supervisor::SandboxPtr& sandbox, const http::Question& question,
             const http::Observer::Answer& answer);
    void reach(const std::string& name, std::uint16_t port, const gate::Handover::OnServer& done);

    Interception& m_interception;
    std::weak_ptr<supervisor::Sandbox> m_sandbox;
    supervisor::Run& m_run;
    std::shared_ptr<http::Interceptor> m_interceptor;
    http::Plan m_plan;
    std::string m_spentAnswer;                            ///< The latest yes for once.
    std::map<std::uint64_t, approvals::Ticket> m_tickets; ///< By connection.
};

} // namespace paddock::interception
