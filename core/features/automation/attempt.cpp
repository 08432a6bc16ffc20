#include "core/features/automation/attempt.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/files/transfer/check_workspace.h"
#include "core/supervisor/sandboxes/rerun.h"

#include <QPointer>

namespace paddock::evaluation {
namespace {

using State = api::EvalState;
using supervisor::Started;

constexpr std::size_t keptScoreOutput = 4096;
constexpr std::size_t mostAlteredShown = 20;
constexpr const char* scoringMount = "/scoring";

/// Writes the agent's changes into `fresh`, and returns the paths of those that were protected.
Result<std::vector<std::string>> applyUnprotected(review::Review& review,
                                                  const std::vector<std::string>& protect,
                                                  const workspace::Workspace& fresh)
{
    // A file or link in the place of a protected path's folder would replace that too.
    const auto isProtected = [&](const std::string& path) {
        return !path.empty() && std::ranges::any_of(protect, [&](const std::string& guarded) {
            return sys::isWithin(path, guarded) || sys::isWithin(guarded, path);
        });
    };
    std::vector<std::string> altered;
    std::vector<review::FileChoice> chosen;
    for (const auto& change : TRY(review.changes()).changes) {
        if (change.ignored)
            continue;
        if (!isProtected(change.path) && !isProtected(change.oldPath))
            chosen.push_back({change.path, change.version});
        else if (altered.size() < mostAlteredShown)
            altered.push_back(change.path);
    }
    if (!chosen.empty())
        TRY(inbound::trySelection(review, {.files = std::move(chosen)}, fresh));
    return altered;
}

} // namespace

Attempt::Attempt(loop::Workers& workers, supervisor::Lifecycle& lifecycle,
                 std::shared_ptr<const Scenario> scenario, sys::Caller caller, api::EvalRun queued)
    : m_workers(workers), m_lifecycle(lifecycle), m_scenario(std::move(scenario)),
      m_caller(std::move(caller)), m_result(std::move(queued))
{}

loop::Done<Started> Attempt::unlessOver(std::function<void(const Started&)> next)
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

void Attempt::start(std::function<Result<supervisor::SandboxRequest>()> prepare)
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
                                         unlessOver(std::bind_front(&Attempt::onAgentStarted, this)));
                  });
}

void Attempt::onAgentStarted(const Started& started)
{
    m_sandbox = started.sandbox;
    m_result.sandbox = m_sandbox->name();
    auto* const session = started.session.get();
    session->close(session::Stream::Stdin);
    connect(session, &session::Session::finished, this, [this, session] { onAgentEnded(*session->exit()); });
    emit changed();
}

void Attempt::onAgentEnded(const session::Exit& exit)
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
    startScoring();
}

void Attempt::startScoring()
{
    const auto& worked = m_sandbox->spec();
    // It has no agent, and so none of an agent's keys and hosts.
    supervisor::Spec spec{.project = worked.project,
                          .title = "Scoring of " + m_sandbox->name(),
                          .blueprint = worked.blueprint,
                          .built = worked.built,
                          .ask = false,
                          .keep = supervisor::Keep::Never,
                          .freshHome = true};
    supervisor::SandboxRequest request{
        .spec = std::move(spec), .switches = {.withoutVolumes = true}, .idle = true};
    request.source.sameBaseAs = m_sandbox->id();
    for (const auto& path : m_scenario->protect)
        request.switches.readOnly.push_back('/' + path);
    if (!m_scenario->files.empty())
        request.switches.mounts.push_back({m_scenario->files, scoringMount});

    const auto altered = std::make_shared<std::vector<std::string>>();
    request.source.afterFreeze =
        supervisor::fromReviewOf(m_workers, m_sandbox,
                                 [altered, protect = m_scenario->protect](
                                     review::Review& review, const workspace::Workspace& fresh) -> Result<> {
                                     *altered = TRY(applyUnprotected(review, protect, fresh));
                                     return {};
                                 });
    request.switches.endsWithDaemon = true;
    m_lifecycle.create(std::move(request), m_caller, {}, unlessOver([this, altered](const Started& started) {
                           m_scoring = started.sandbox;
                           m_result.altered = std::move(*altered);
                           runNextScore();
                       }));
}

void Attempt::runNextScore()
{
    if (m_result.scores.size() == m_scenario->scores.size()) {
        const bool passed = std::ranges::all_of(
            m_result.scores, [](const api::EvalScore& score) { return score.exitCode == 0; });
        return finish(passed ? State::Passed : State::Failed, m_result.error);
    }
    if (!m_scoring->liveRun())
        return finish(State::Error, "the scoring sandbox was stopped");
    const ScoreCommand& next = m_scenario->scores[m_result.scores.size()];
    m_lifecycle.exec(m_scoring, m_caller, {"/bin/sh", "-c", next.command},
                     {{.mergeStderr = true, .timeout = next.timeout}},
                     unlessOver([this](const Started& started) { followScore(started.session); }));
}

void Attempt::followScore(const supervisor::SessionPtr& session)
{
    auto* const source = session.get();
    source->close(session::Stream::Stdin);
    const auto output = std::make_shared<std::string>();
    connect(source, &session::Session::output, this, [output](session::Stream, const std::string& bytes) {
        // More is held than is kept, so that a secret is still whole when it is masked.
        output->append(bytes);
        output->erase(0, output->size() - std::min(output->size(), 16 * keptScoreOutput));
    });
    connect(source, &session::Session::finished, this, [this, source, output] {
        if (m_result.isOver())
            return;
        std::string tail = m_scoring->recorder()->mask(*output + source->exit()->errorMessage);
        tail.erase(0, tail.size() - std::min(tail.size(), keptScoreOutput));
        m_result.scores.push_back(
            {m_scenario->scores[m_result.scores.size()].name, source->exit()->code, tail});
        QMetaObject::invokeMethod(this, &Attempt::runNextScore, Qt::QueuedConnection);
    });
}

void Attempt::cancel()
{
    if (m_result.state == State::Running && m_sandbox)
        m_lifecycle.stop(m_sandbox, [] {});
    finish(State::Cancelled);
}

void Attempt::moveTo(State state)
{
    m_result.state = state;
    emit changed();
}

void Attempt::finish(State state, const std::string& error)
{
    if (m_result.isOver())
        return;
    m_result.error = error;
    if (m_scoring)
        m_lifecycle.stop(std::exchange(m_scoring, {}), [] {});
    moveTo(state);
}

} // namespace paddock::evaluation
