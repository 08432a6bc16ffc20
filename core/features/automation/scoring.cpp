#include "core/features/automation/scoring.h"

#include "core/api/types/attempts.h"
#include "core/base/sys/files.h"
#include "core/files/review/context.h"
#include "core/files/snapshots/comparing.h"
#include "core/files/workspace/siblings.h"
#include "core/supervisor/sandboxes/rerun.h"

#include <QPointer>
#include <algorithm>

namespace paddock::evaluation {
namespace {

constexpr std::size_t mostAlteredShown = 20;
constexpr const char* scoringMount = "/scoring";

/// Writes the agent's changes into `fresh`, and returns the paths of those that were protected.
Result<std::vector<std::string>> applyUnprotected(const review::Context& worked,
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
    const auto isWanted = [&](const review::Change& change) {
        if (!isProtected(change.path) && !isProtected(change.oldPath))
            return true;
        if (altered.size() < mostAlteredShown)
            altered.push_back(change.path);
        return false;
    };
    TRY(snapshots::PointDiff::replay(worked.workspace, fresh, worked.locked, isWanted));
    const auto freshSiblings = TRY(workspace::siblingsOf(fresh));
    for (std::size_t at = 0; const auto& sibling : TRY(workspace::siblingsOf(worked.workspace)))
        TRY(snapshots::PointDiff::replay(sibling, freshSiblings.at(at++), worked.locked,
                                         [](const review::Change&) { return true; }));
    return altered;
}

/// It has no agent, and so none of an agent's keys and hosts.
supervisor::Spec scoringSpec(const supervisor::Spec& worked)
{
    supervisor::Spec spec{.name = "tests-" + sys::randomHex(3),
                          .project = worked.project,
                          .with = worked.with,
                          .title = api::testingProgram,
                          .blueprint = worked.blueprint,
                          .built = worked.built,
                          .allow = worked.allow,
                          .allowPrivate = worked.allowPrivate,
                          .limits = worked.limits,
                          .ask = false,
                          .containers = worked.containers,
                          .dryRun = worked.dryRun,
                          .keep = supervisor::Keep::Never,
                          .freshHome = true};
    spec.limits.erase("time");
    return spec;
}

Error scoringWasStopped()
{
    return {Error::Code::Cancelled, "the sandbox of the tests was stopped"};
}

} // namespace

Scoring::Scoring(loop::Workers& workers, supervisor::Lifecycle& lifecycle, ScoringRules rules)
    : m_workers(workers), m_lifecycle(lifecycle), m_rules(std::move(rules))
{}

loop::Done<supervisor::Started> Scoring::unlessOver(std::function<void(const supervisor::Started&)> next)
{
    return [self = QPointer(this), next = std::move(next)](const Result<supervisor::Started>& started) {
        if (!self || !self->m_done)
            return;
        if (started)
            next(*started);
        else
            self->finish(fail(started.error()));
    };
}

void Scoring::start(const supervisor::SandboxPtr& worked, const sys::Caller& caller, loop::Done<> done)
{
    m_caller = caller;
    m_done = std::move(done);
    supervisor::SandboxRequest request{.spec = scoringSpec(worked->spec()),
                                       .switches = {.withoutVolumes = true, .endsWithDaemon = true},
                                       .source = {.sameBaseAs = worked->id()},
                                       .idle = true};
    for (const auto& path : m_rules.protect)
        request.switches.readOnly.push_back('/' + path);
    if (!m_rules.files.empty())
        request.switches.mounts.push_back({m_rules.files, scoringMount});

    worked->withFilesAsTheyAre([](supervisor::Files& files) {
        if (const auto workspace = files.workspace())
            ignore(files.gitWork.keepOrigins(**workspace));
    });
    const auto altered = std::make_shared<std::vector<std::string>>();
    request.source.afterFreeze =
        supervisor::fromReviewOf(m_workers, worked,
                                 [altered, protect = m_rules.protect](
                                     review::Review& review, const workspace::Workspace& fresh) -> Result<> {
                                     *altered = TRY(applyUnprotected(review.context(), protect, fresh));
                                     return {};
                                 });
    m_sandbox = m_lifecycle.create(std::move(request), m_caller, {},
                                   unlessOver([this, altered](const supervisor::Started&) {
                                       m_altered = std::move(*altered);
                                       runNext();
                                   }));
}

void Scoring::runNext()
{
    if (!m_done)
        return;
    if (m_scores.size() == m_rules.commands.size())
        return finish({});
    if (!m_sandbox->liveRun())
        return finish(fail(scoringWasStopped()));
    const ScoreCommand& next = m_rules.commands[m_scores.size()];
    m_lifecycle.exec(m_sandbox, m_caller, {"/bin/sh", "-c", next.command},
                     {{.mergeStderr = true, .timeout = next.timeout}},
                     unlessOver([this](const supervisor::Started& started) { follow(started.session); }));
}

void Scoring::follow(const supervisor::SessionPtr& session)
{
    auto* const source = session.get();
    source->close(session::Stream::Stdin);
    const auto output = std::make_shared<std::string>();
    connect(source, &session::Session::output, this,
            [this, output](session::Stream, const std::string& bytes) {
                // More is held than is kept, so that a secret is still whole when it is masked.
                output->append(bytes);
                output->erase(0, output->size() - std::min(output->size(), 16 * m_rules.keptOutput));
            });
    connect(source, &session::Session::finished, this, [this, source, output] {
        if (!m_done)
            return;
        const session::Exit& exit = *source->exit();
        if (exit.cause == api::ExitCause::Stopped || exit.cause == api::ExitCause::Lost)
            return finish(fail(scoringWasStopped()));
        std::string tail = m_sandbox->recorder()->mask(*output + exit.errorMessage);
        tail.erase(0, tail.size() - std::min(tail.size(), m_rules.keptOutput));
        m_scores.push_back({m_rules.commands[m_scores.size()].name, exit.code, tail});
        QMetaObject::invokeMethod(this, &Scoring::runNext, Qt::QueuedConnection);
    });
}

void Scoring::finish(const Result<>& outcome)
{
    const auto conclude = [this, outcome] {
        if (const auto done = std::exchange(m_done, {}))
            done(outcome);
    };
    // Later, since this may be called from within start(), or while the sandbox is ending.
    const auto gone = loop::whenReleased(*this, conclude);
    if (m_sandbox)
        m_lifecycle.stop(m_sandbox, [gone] {});
}

void Scoring::cancel()
{
    if (std::exchange(m_done, {}) && m_sandbox)
        m_lifecycle.stop(m_sandbox, [] {});
}

} // namespace paddock::evaluation
