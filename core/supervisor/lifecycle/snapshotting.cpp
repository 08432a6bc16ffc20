#include "core/supervisor/lifecycle/snapshotting.h"

#include "core/api/types/file_events.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/review/routing.h"
#include "core/files/snapshots/ledgers.h"
#include "core/files/snapshots/operations.h"
#include "core/setup/homes/own_home.h"
#include "core/supervisor/sandboxes/blueprints.h"
#include "core/supervisor/sandboxes/rerun.h"
#include "core/supervisor/turns/boundaries.h"
#include "core/supervisor/turns/status.h"

namespace paddock::supervisor {
namespace {

using snapshots::Snapshot;

std::unexpected<Error> isGone(const Sandbox& sandbox)
{
    return fail(Error::Code::State, "the sandbox \"" + sandbox.name() + "\" has been removed");
}

/// What a set-up writes goes into the cache, and whatever has its Spec is erased at the daemon's next start.
std::unexpected<Error> runsSetUp(const Sandbox& sandbox)
{
    return fail(Error::Code::State, "\"" + sandbox.name() +
                                        "\" runs a blueprint's set-up, so it cannot be forked or restored; "
                                        "use a sandbox of that blueprint");
}

/// Runs `then` at a moment when the sandbox is settled and does not run.
void whenStopped(Lifecycle& lifecycle, const SandboxPtr& sandbox, const std::function<void()>& then)
{
    lifecycle.stop(sandbox, [=, &lifecycle] {
        if (sandbox->run())
            whenStopped(lifecycle, sandbox, then);
        else
            then();
    });
}

struct Replaced {
    std::optional<Snapshot> backup;
    Result<> outcome;
    std::optional<std::size_t> changes;
};

/// A point that takes the conversation back needs a backup that has today's.
Result<Snapshot> backUp(review::Review& review, const std::string& point, const std::string& conversation,
                        const snapshots::Pause& pause)
{
    const auto& workspace = review.context().workspace;
    const auto target =
        point == snapshots::startPoint ? Snapshot() : TRY(snapshots::SnapshotStore(workspace).find(point));
    if (target.note.empty())
        return snapshots::take(review, {}, snapshots::Reason::Restore, pause);
    auto extras = TRY(turns::extrasOf(turns::TurnLog(workspace.folder), conversation, target.homePaths));
    extras.worktrees = target.worktrees.value_or(extras.worktrees);
    return snapshots::take(review, {}, snapshots::Reason::Rewind, pause, extras);
}

Replaced replaceFiles(Files& files, const Restoring& request, const std::string& conversation,
                      const snapshots::Pause& pause)
{
    Replaced replaced;
    replaced.outcome = [&]() -> Result<> {
        const sys::CancellationScope scope(request.cancellation);
        auto& review = *TRY(files.review());
        if (request.backUp)
            replaced.backup = TRY(backUp(review, request.point, conversation, pause));
        const auto paused = TRY(pause());
        return snapshots::restore(review, request.point);
    }();
    files.reopen();
    if (const auto review = files.review()) {
        const snapshots::SnapshotStore snapshotStore((*review)->context().workspace);
        if (replaced.backup && request.cancellation.isRequested() && snapshotStore.remove(*replaced.backup))
            replaced.backup.reset();
        ignore(snapshotStore.trim());
        if (const auto changes = (*review)->countChanges())
            replaced.changes = *changes;
    }
    return replaced;
}

/// How to bring a sandbox that is about to be stopped back to what it is doing now.
std::function<void(loop::Done<Started>)> restarterOf(Lifecycle& lifecycle, const SandboxPtr& sandbox,
                                                     const sys::Caller& caller)
{
    const bool wasRunning = sandbox->run() != nullptr;
    const auto& main = sandbox->mainSession();
    const bool hadCommand = wasRunning && main && !main->exit();
    session::Options options;
    if (hadCommand && main->terminal()) {
        options.terminal = main->terminal();
        options.pipes = 0;
    }
    return [=, &lifecycle](const loop::Done<Started>& done) {
        sandbox->whenSettled([=, &lifecycle] {
            if (!wasRunning || sandbox->run() || sandbox->isRemoved())
                done(Started{sandbox, nullptr});
            else if (hadCommand)
                lifecycle.start(sandbox, caller, options, done);
            else
                lifecycle.wake(sandbox, caller, done);
        });
    };
}

void restoreSettled(Services& services, Lifecycle& lifecycle, const SandboxPtr& sandbox,
                    const Restoring& request, const loop::Done<Restored>& done)
{
    if (const auto wanted = request.cancellation.check(); !wanted)
        return done(fail(wanted.error()));
    sandbox->keepAlways();
    const auto restart = restarterOf(lifecycle, sandbox, request.caller);
    if (sandbox->run())
        sandbox->run()->stop(EndReason::Stopped,
                             "the sandbox was stopped to restore \"" + request.point + '"');
    const auto conclude = [=, &services](const SandboxLock& lock, const Result<Replaced>& ran) {
        const Replaced replaced = ran ? *ran : Replaced{.outcome = fail(ran.error())};
        const auto backup = replaced.backup ? replaced.backup->tag : "";
        if (replaced.backup)
            announceSnapshot(*sandbox, *replaced.backup);
        if (replaced.outcome)
            sandbox->recorder()->record(api::RestoreEvent{.tag = request.point, .backup = backup});
        sandbox->noteFilesChanged(replaced.changes);
        const auto answer = [=, outcome = replaced.outcome](const Result<Started>& started) {
            if (!outcome)
                return done(fail(outcome.error()));
            done(Restored{backup, started ? std::nullopt : std::optional(started.error())});
        };
        turns::followLog(services, sandbox, [=] {
            lock.release();
            restart(answer);
        });
    };
    whenStopped(lifecycle, sandbox, [=] {
        if (sandbox->isRemoved())
            return done(isGone(*sandbox));
        // A start has to wait, since the conversation that it would resume may change.
        sandbox->whenLocked(SandboxLock::Purpose::Look, [=](const SandboxLock& lock) {
            sandbox->withFiles(
                [request, conversation = sandbox->stored().conversation, pause = sandbox->pauser()](
                    Files& files) { return replaceFiles(files, request, conversation, pause); },
                std::bind_front(conclude, lock));
        });
    });
}

/// The conversation goes on in a fork, and so its turns do.
Result<> copyHomeAndTurns(const std::string& from, const std::string& to, tree::LockedFiles* locked)
{
    TRY(homes::copyHome(from, to, locked));
    return turns::TurnLog(from).copyTo(to);
}

} // namespace

void takeSnapshot(const SandboxPtr& sandbox, const std::string& tag, snapshots::Reason reason,
                  const sys::Cancellation& cancellation, const loop::Done<Snapshot>& done)
{
    sandbox->whenSettled([=] {
        if (sandbox->isRemoved())
            return done(isGone(*sandbox));
        sandbox->withReview(
            [=, pause = sandbox->pauser()](review::Review& review) {
                const sys::CancellationScope scope(cancellation);
                return snapshots::take(review, tag, reason, pause);
            },
            done);
    });
}

void announceSnapshot(Sandbox& sandbox, const Snapshot& snapshot)
{
    if (snapshot.reason == snapshots::Reason::User && sandbox.spec().keep == Keep::IfChanged)
        sandbox.keepAlways();
    sandbox.recorder()->record(api::SnapshotEvent{
        .tag = snapshot.tag, .reason = api::named<api::SnapshotReason>(nameOf(snapshot.reason)).value()});
    sandbox.noteFilesChanged();
}

void restoreSandbox(Services& services, Lifecycle& lifecycle, const SandboxPtr& sandbox,
                    const Restoring& request, const loop::Done<Restored>& done)
{
    if (isSetUp(sandbox->spec()))
        return done(runsSetUp(*sandbox));
    if (sandbox->spec().keep == Keep::Never)
        return done(fail(Error::Code::State,
                         "\"" + sandbox->name() +
                             "\" is removed when it stops, so it cannot be restored; fork it instead"));
    // A wrong tag stops nothing.
    sandbox->withFiles(
        [point = request.point](Files& files) -> Result<> {
            if (point != snapshots::startPoint)
                TRY(snapshots::SnapshotStore(*TRY(files.workspace())).find(point));
            return {};
        },
        [=, &services, &lifecycle](const Result<>& found) {
            if (!found)
                return done(fail(found.error()));
            sandbox->whenSettled(
                [=, &services, &lifecycle] { restoreSettled(services, lifecycle, sandbox, request, done); });
        });
}

void restartSandbox(Lifecycle& lifecycle, const SandboxPtr& sandbox, const std::string& why,
                    const loop::Done<Started>& done)
{
    sandbox->whenSettled([=, &lifecycle] {
        if (!sandbox->run())
            return done(Started{sandbox, nullptr});
        sandbox->keepAlways();
        const auto restart = restarterOf(lifecycle, sandbox, sandbox->run()->caller());
        sandbox->run()->stop(EndReason::Stopped, why);
        whenStopped(lifecycle, sandbox, [=] { restart(done); });
    });
}

void forkSandbox(Services& services, Registry& registry, const SandboxPtr& source, const std::string& point,
                 const std::string& name, const sys::Cancellation& cancellation,
                 const loop::Done<SandboxPtr>& done)
{
    source->whenSettled([=, &services, &registry] {
        if (source->isRemoved())
            return done(isGone(*source));
        if (isSetUp(source->spec()))
            return done(runsSetUp(*source));
        SandboxRequest request = requestLike(*source);
        request.spec.name = name;
        request.spec.keep = Keep::Always;
        const auto added = registry.add(std::move(request.spec), std::move(request.switches));
        if (!added)
            return done(fail(added.error()));
        const SandboxPtr& fork = *added;
        fork->whenLocked(SandboxLock::Purpose::Move, [=, &services, &registry](const SandboxLock& lock) {
            fork->beginFork(lock);
            const auto conclude = [=, &services, &registry](const Result<std::size_t>& changes) {
                if (changes) {
                    for (const auto& sandbox : {source, fork})
                        sandbox->recorder()->record(
                            api::ForkEvent{.from = source->name(), .to = fork->name(), .at = point});
                    fork->finishFork(lock, *source, point, *changes);
                    turns::followLog(services, fork, [=, &services] {
                        services.flushStore([=] { done(fork); });
                        lock.release();
                    });
                } else {
                    registry.remove(fork, Registry::History::Erase);
                    done(fail(changes.error()));
                    lock.release();
                }
            };
            source->withReview(
                [&services, point, cancellation, id = fork->id(),
                 pause = source->pauser()](review::Review& review) -> Result<std::size_t> {
                    const sys::CancellationScope scope(cancellation);
                    return snapshots::fork(review, point, services.workspaces, id, pause, copyHomeAndTurns);
                },
                conclude);
        });
    });
}

void passUndoToForks(Registry& registry, const SandboxPtr& source, const std::function<void()>& done)
{
    using Times = std::set<std::int64_t>;
    const auto pass = [&registry, source, done](const Result<Times>& undone) {
        // The last fork to have followed lets go of it.
        const auto all = loop::whenReleased(registry, done);
        for (const auto& fork : registry.withFiles()) {
            if (!undone || fork == source || fork->stored().forkOf.empty() ||
                fork->project() != source->project())
                continue;
            fork->withReview(
                [undone](review::Review& review) -> Result<std::size_t> {
                    for (auto* each : TRY(repositoriesOf(review)))
                        TRY(snapshots::followUndo(each->context(), *undone));
                    return review.countChanges();
                },
                [fork, all](const Result<std::size_t>& changes) {
                    fork->noteFilesChanged(changes ? std::optional(*changes) : std::nullopt);
                });
        }
    };
    const auto read = [](review::Review& review) -> Result<Times> {
        Times undone;
        for (auto* each : TRY(repositoriesOf(review)))
            undone.insert(each->context().ledger.undone.begin(), each->context().ledger.undone.end());
        return undone;
    };
    source->withReview(read, pass);
}

} // namespace paddock::supervisor
