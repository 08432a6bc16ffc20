#pragma once

#include "core/setup/blueprint/stage.h"
#include "core/supervisor/lifecycle/lifecycle.h"

namespace paddock::blueprints {

/// Runs one stage's steps in a sandbox like any other, moves what they wrote into the draft, and removes the
/// sandbox. It lives on the main loop, and deletes itself after `done`.
class SetupJob : public QObject {
public:
    struct Job {
        supervisor::SandboxRequest request; ///< Its spec's `built` names the draft.
        sys::Caller caller;
        blueprint::Stage stage;
        std::function<void(std::size_t index, const std::string& sandbox)> onStep;
        /// Whole lines that are safe to show, with secrets masked.
        std::function<void(const std::string& lines)> onOutput;
        loop::Done<> done;
    };
    SetupJob(supervisor::Services& services, supervisor::Registry& registry, supervisor::Lifecycle& lifecycle,
             Job job);

    void start();
    /// `done` gets Code::Cancelled.
    void cancel();

private:
    void runStep();

    void follow(const supervisor::SessionPtr& session);
    void passOn(std::string_view bytes);
    Error failureOf(const std::string& how) const;
    void conclude(const Result<>& outcome);
    void finish(const Result<>& outcome);

    supervisor::Services& m_services;
    supervisor::Registry& m_registry;
    supervisor::Lifecycle& m_lifecycle;
    Job m_job;
    supervisor::SandboxPtr m_sandbox;
    std::size_t m_step = 0;
    std::string m_partialLine;
    bool m_cancelled = false;
};

} // namespace paddock::blueprints
