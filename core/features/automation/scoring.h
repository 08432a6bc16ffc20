#pragma once

#include "core/features/automation/scenario.h"
#include "core/supervisor/lifecycle/lifecycle.h"

namespace paddock::evaluation {

struct ScoringRules {
    std::vector<ScoreCommand> commands;
    std::vector<std::string> protect; ///< As in a Scenario, like the next.
    std::string files;
    std::size_t keptOutput = 4096; ///< Of each command.
};

/// Judges a sandbox's work, on the main loop. The commands run in a sandbox of their own, from the same base,
/// with only those changes that are neither ignored nor protected.
class Scoring : public QObject {
public:
    Scoring(loop::Workers& workers, supervisor::Lifecycle& lifecycle, ScoringRules rules);

    /// `done` runs once that sandbox has gone, and may destroy this. It fails if a command was cut short by
    /// anything but its own time limit.
    void start(const supervisor::SandboxPtr& worked, const sys::Caller& caller, loop::Done<> done);
    /// `done` will not run.
    void cancel();

    /// Of the commands that have run.
    const std::vector<api::EvalScore>& scores() const { return m_scores; }
    /// Some of the protected paths that were changed.
    const std::vector<std::string>& altered() const { return m_altered; }

private:
    void runNext();
    void follow(const supervisor::SessionPtr& session);
    void finish(const Result<>& outcome);
    /// Calls `next` with what started, unless that failed or was cancelled.
    loop::Done<supervisor::Started> unlessOver(std::function<void(const supervisor::Started&)> next);

    loop::Workers& m_workers;
    supervisor::Lifecycle& m_lifecycle;
    ScoringRules m_rules;
    sys::Caller m_caller;
    loop::Done<> m_done;
    supervisor::SandboxPtr m_sandbox;
    std::vector<api::EvalScore> m_scores;
    std::vector<std::string> m_altered;
};

} // namespace paddock::evaluation
