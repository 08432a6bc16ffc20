#include "core/features/automation/scenario_run.h"

#include "core/base/text/words.h"

#include <QPointer>
#include <algorithm>

namespace paddock::evaluation {
namespace {

using State = api::EvalState;
using supervisor::Started;

} // namespace

ScenarioRun::ScenarioRun(loop::Workers& workers, supervisor::Lifecycle& lifecycle,
                         std::shared_ptr<const Scenario> scenario, sys::Caller caller, api::EvalRun queued)
    : m_workers(workers), m_lifecycle(lifecycle), m_scenario(std::move(scenario)),
      m_caller(std::move(caller)), m_result(std::move(queued)),
      m_scoring(workers, lifecycle, {m_scenario->scores, m_scenario->protect, m_scenario->files})
{}

loop::Done<Started> ScenarioRun::unlessOver(std::function<void(const Started&)> next)
{
    return [self = QPointer(this), &lifecycle = m_lifecycle,
            next = std::move(next)](const Result<Started>& started) {
        if (self && !started)
            self->finish(State::Error, started.error().message());
        else if (self && !self->m_result.isOver())
            next(*started);
        else if (started)
            lifecycle.stop(started->sandbox, [] {});
    };
}

void ScenarioRun::start(std::function<Result<supervisor::SandboxRequest>()> prepare)
{
    m_result.started = {text::nowMs()};
    moveTo(State::Running);
    // A terminal, so that the run can be watched and replayed; and no input, so that nothing waits for any.
    const session::Options options{
        {.terminal = session::Size{40, 120}, .pipes = 0b001, .timeout = m_scenario->timeout}};
    m_workers.run(std::move(prepare),
                  [this, self = QPointer(this), options](Result<supervisor::SandboxRequest> request) {
                      if (!self || m_result.isOver())
                          return;
                      if (!request)
                          return finish(State::Error, request.error().message());
                      request->switches.endsWithDaemon = true;
                      m_lifecycle.create(*request, m_caller, options,
                                         unlessOver(std::bind_front(&ScenarioRun::onAgentStarted, this)));
                  });
}

void ScenarioRun::onAgentStarted(const Started& started)
{
    m_sandbox = started.sandbox;
    m_result.sandbox = m_sandbox->name();
    auto* const session = started.session.get();
    session->close(session::Stream::Stdin);
    connect(session, &session::Session::finished, this, [this, session] { onAgentEnded(*session->exit()); });
    emit changed();
}

void ScenarioRun::onAgentEnded(const session::Exit& exit)
{
    if (m_result.isOver())
        return;
    m_result.exitCode = exit.code;
    m_result.durationMs = exit.duration.count();
    m_result.denials = exit.denials.size();
    m_result.error = exit.errorMessage;
    if (exit.cause == api::ExitCause::Stopped)
        return finish(State::Cancelled);
    moveTo(State::Scoring);
    m_scoring.start(m_sandbox, m_caller, std::bind_front(&ScenarioRun::onScored, this));
}

void ScenarioRun::onScored(const Result<>& scored)
{
    m_result.scores = m_scoring.scores();
    m_result.altered = m_scoring.altered();
    if (!scored)
        return finish(State::Error, scored.error().message());
    const bool passed =
        std::ranges::all_of(m_result.scores, [](const api::EvalScore& score) { return score.exitCode == 0; });
    finish(passed ? State::Passed : State::Failed, m_result.error);
}

void ScenarioRun::cancel()
{
    if (m_result.state == State::Running && m_sandbox)
        m_lifecycle.stop(m_sandbox, [] {});
    finish(State::Cancelled);
}

void ScenarioRun::moveTo(State state)
{
    m_result.state = state;
    emit changed();
}

void ScenarioRun::finish(State state, const std::string& error)
{
    if (m_result.isOver())
        return;
    m_result.error = error;
    m_scoring.cancel();
    moveTo(state);
}

} // namespace paddock::evaluation
