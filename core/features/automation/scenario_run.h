#pragma once

#include "core/features/automation/results.h"
#include "core/features/automation/scoring.h"

namespace paddock::evaluation {

/// One run of a scenario, on the main loop. The agent works in a sandbox that is kept, and then scored.
class ScenarioRun : public QObject {
    Q_OBJECT

public:
    ScenarioRun(loop::Workers& workers, supervisor::Lifecycle& lifecycle,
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
    void onScored(const Result<>& scored);
    void moveTo(api::EvalState state);
    void finish(api::EvalState state, const std::string& error = {});
    /// Calls `next` with what started, unless that failed or the run is over, which stops it.
    loop::Done<supervisor::Started> unlessOver(std::function<void(const supervisor::Started&)> next);

    loop::Workers& m_workers;
    supervisor::Lifecycle& m_lifecycle;
    std::shared_ptr<const Scenario> m_scenario;
    sys::Caller m_caller;
    api::EvalRun m_result;
    supervisor::SandboxPtr m_sandbox;
    Scoring m_scoring;
};

} // namespace paddock::evaluation
