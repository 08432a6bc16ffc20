#pragma once

#include "core/features/automation/results.h"
#include "core/features/automation/scenario.h"
#include "core/supervisor/lifecycle/lifecycle.h"

namespace paddock::evaluation {

/// One run of a scenario, on the main loop. The agent works in a sandbox that is kept. Scoring then gets
/// a sandbox of its own, from the same base, with only those changes of the agent's that are not protected.
class Attempt : public QObject {
    Q_OBJECT

public:
    Attempt(loop::Workers& workers, supervisor::Lifecycle& lifecycle,
            std::shared_ptr<const Scenario> scenario, sys::Caller caller, api::EvalRun queued);

    const api::EvalRun& result() const { return m_result; }
    /// The agent's, once it has started.
    const supervisor::SandboxPtr& sandbox() const { return m_sandbox; }

    /// `prepare` runs on a worker, and gives what is ready for Lifecycle::create().
    void start(std::function<Result<supervisor::SandboxRequest>()> prepare);
    void cancel();

signals:
    void changed();

private:
    void onAgentStarted(const supervisor::Started& started);
    void onAgentEnded(const session::Exit& exit);
    void startScoring();
    void runNextScore();
    void followScore(const supervisor::SessionPtr& session);
    void moveTo(api::EvalState state);
    void finish(api::EvalState state, const std::string& error = {});
    /// Calls `next` with what started, unless that failed or the attempt is over, which stops it.
    loop::Done<supervisor::Started> unlessOver(std::function<void(const supervisor::Started&)> next);

    loop::Workers& m_workers;
    supervisor::Lifecycle& m_lifecycle;
    std::shared_ptr<const Scenario> m_scenario;
    sys::Caller m_caller;
    api::EvalRun m_result;
    supervisor::SandboxPtr m_sandbox;
    supervisor::SandboxPtr m_scoring;
};

} // namespace paddock::evaluation
