#include "core/supervisor/lifecycle/snapshotting.h"

#include "core/api/types/events.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/snapshots/ledgers.h"
#include "core/files/snapshots/operations.h"
#include "core/setup/homes/own_home.h"
#include "core/supervisor/sandboxes/blueprints.h"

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

/// For a settled sandbox, and work that goes onto its strand at once: a later start then queues behind it.
snapshots::Pause pauseOf(const Sandbox& sandbox)
{
    return [freezer = sandbox.run ? sandbox.run->freezer() : nullptr, files = sandbox.files.get(),
            unmounted = sandbox.unmounted]() -> Result<std::shared_ptr<void>> {
        if (unmounted.valid())
            unmounted.wait();
        auto hold = freezer ? TRY(freezer->hold()) : nullptr;
        // The watcher may still be rebuilding a folder for a process that is now frozen.
        using Held = std::pair<limits::Freezer::Hold, std::unique_lock<std::mutex>>;
        return std::make_shared<Held>(std::move(hold), std::unique_lock(files->rebuilding));
    };
}

/// Runs `then` at a moment when the sandbox is settled and does not run.
void whenStopped(Lifecycle& lifecycle, const SandboxPtr& sandbox, const std::function<void()>& then)
{
    lifecycle.stop(sandbox, [=, &lifecycle] {
        if (sandbox->run)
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

Replaced replaceFiles(Files& files, const Restoring& request, const snapshots::Pause& pause)
{
    Replaced replaced;
    replaced.outcome = [&]() -> Result<> {
        const sys::CancellationScope scope(request.cancellation);
        auto& review = *TRY(files.review());
        if (request.backUp)
            replaced.backup = TRY(snapshots::take(review, {}, snapshots::Reason::Restore, pause));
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
    const bool wasRunning = sandbox->run != nullptr;
    const auto& main = sandbox->mainSession;
    const bool hadCommand = wasRunning && main && !main->exit();
    session::Options options;
    if (hadCommand && main->screen()) {
        options.terminal = {main->screen()->rows(), main->screen()->cols()};
        options.pipes = 0;
    }
    return [=, &lifecycle](const loop::Done<Started>& done) {
        Lifecycle::whenSettled(sandbox, [=, &lifecycle] {
            if (!wasRunning || sandbox->run || sandbox->removed)
                done(Started{sandbox, nullptr});
            else if (hadCommand)
                lifecycle.start(sandbox, caller, options, done);
            else
                lifecycle.wake(sandbox, caller, done);
        });
    };
}

void restoreSettled(Registry& registry, Lifecycle& lifecycle, const SandboxPtr& sandbox,
                    const Restoring& request, const loop::Done<Restored>& done)
{
    if (const auto wanted = request.cancellation.check(); !wanted)
        return done(fail(wanted.error()));
    sandbox->record.spec.keep = Keep::Always;
    const auto restart = restarterOf(lifecycle, sandbox, request.caller);
    if (sandbox->run)
        sandbox->run->stop("stopped", "the sandbox was stopped to restore \"" + request.point + '"');
    const auto conclude = [=, &registry](const Replaced& replaced) {
        const auto backup = replaced.backup ? replaced.backup->tag : "";
        if (replaced.backup)
            announceSnapshot(registry, *sandbox, *replaced.backup);
        if (replaced.outcome)
            sandbox->recorder->record(api::RestoreEvent{.tag = request.point, .backup = backup});
        sandbox->record.changes = replaced.changes.value_or(sandbox->record.changes);
        ++sandbox->revision;
        registry.save(*sandbox);
        restart([=, outcome = replaced.outcome](const Result<Started>& started) {
            if (!outcome)
                return done(fail(outcome.error()));
            done(Restored{backup, started ? std::nullopt : std::optional(started.error())});
        });
    };
    whenStopped(lifecycle, sandbox, [=] {
        if (sandbox->removed)
            return done(isGone(*sandbox));
        sandbox->withFiles([request, pause = pauseOf(*sandbox)](
                               Files& files) { return replaceFiles(files, request, pause); },
                           conclude);
    });
}

void concludeFork(Registry& registry, const SandboxPtr& source, const SandboxPtr& fork,
                  const std::string& point)
{
    StoredSandbox& record = fork->record;
    record.state = State::Stopped;
    record.started = record.ended = record.created;
    record.hidden = source->record.hidden;
    record.searchPath = source->record.searchPath;
    fork->strand.start(
        [files = fork->files, path = record.searchPath] { files->gitWork.setSearchPath(path); });
    record.reach = source->record.reach;
    record.limits = source->record.limits;
    record.conversation = source->record.conversation;
    record.forkOf = source->name();
    record.forkPoint = point;
    const api::ForkEvent event{.from = source->name(), .to = fork->name(), .at = point};
    for (const auto& sandbox : {source, fork}) {
        sandbox->recorder->record(event);
        registry.save(*sandbox);
    }
}

} // namespace

void takeSnapshot(const SandboxPtr& sandbox, const std::string& tag, snapshots::Reason reason,
                  const sys::Cancellation& cancellation, const loop::Done<Snapshot>& done)
{
    Lifecycle::whenSettled(sandbox, [=] {
        if (sandbox->removed)
            return done(isGone(*sandbox));
        sandbox->withReview(
            [=, pause = pauseOf(*sandbox)](review::Review& review) {
                const sys::CancellationScope scope(cancellation);
                return snapshots::take(review, tag, reason, pause);
            },
            done);
    });
}

void announceSnapshot(Registry& registry, Sandbox& sandbox, const Snapshot& snapshot)
{
    if (snapshot.reason == snapshots::Reason::User && sandbox.record.spec.keep == Keep::IfChanged)
        sandbox.record.spec.keep = Keep::Always;
    sandbox.recorder->record(api::SnapshotEvent{
        .tag = snapshot.tag, .reason = api::named<api::SnapshotReason>(nameOf(snapshot.reason)).value()});
    ++sandbox.revision;
    registry.save(sandbox);
}

void restoreSandbox(Registry& registry, Lifecycle& lifecycle, const SandboxPtr& sandbox,
                    const Restoring& request, const loop::Done<Restored>& done)
{
    if (isSetUp(sandbox->record.spec))
        return done(runsSetUp(*sandbox));
    if (sandbox->record.spec.keep == Keep::Never)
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
        [=, &registry, &lifecycle](const Result<>& found) {
            if (!found)
                return done(fail(found.error()));
            Lifecycle::whenSettled(sandbox, [=, &registry, &lifecycle] {
                restoreSettled(registry, lifecycle, sandbox, request, done);
            });
        });
}

void forkSandbox(Services& services, Registry& registry, const SandboxPtr& source, const std::string& point,
                 const std::string& name, const sys::Cancellation& cancellation,
                 const loop::Done<SandboxPtr>& done)
{
    Lifecycle::whenSettled(source, [=, &services, &registry] {
        if (source->removed)
            return done(isGone(*source));
        if (isSetUp(source->record.spec))
            return done(runsSetUp(*source));
        Spec spec = source->record.spec;
        spec.name = name;
        spec.keep = Keep::Always;
        spec.pool.clear();
        const auto added = registry.add(std::move(spec));
        if (!added)
            return done(fail(added.error()));
        const SandboxPtr& fork = *added;
        fork->busy = true;
        registry.save(*fork);
        const auto conclude = [=, &services, &registry](const Result<std::size_t>& changes) {
            if (!changes) {
                registry.remove(fork, Registry::History::Erase);
                done(fail(changes.error()));
                return Lifecycle::settle(fork);
            }
            fork->record.changes = *changes;
            concludeFork(registry, source, fork, point);
            services.flushStore([=] { done(fork); });
            Lifecycle::settle(fork);
        };
        source->withReview(
            [&services, point, cancellation, id = fork->record.id,
             pause = pauseOf(*source)](review::Review& review) -> Result<std::size_t> {
                const sys::CancellationScope scope(cancellation);
                return snapshots::fork(review, point, services.workspaces, id, pause, homes::copyHome);
            },
            conclude);
    });
}

void passUndoToForks(Registry& registry, const SandboxPtr& source, const std::function<void()>& done)
{
    using Times = std::set<std::int64_t>;
    const auto pass = [&registry, source, done](const Result<Times>& undone) {
        // The last fork to have followed lets go of it.
        const std::shared_ptr<void> all(nullptr, [done](void*) { done(); });
        for (const auto& fork : registry.withFiles()) {
            if (!undone || fork == source || fork->record.forkOf.empty() ||
                fork->record.spec.project != source->record.spec.project)
                continue;
            fork->withReview(
                [undone](review::Review& review) -> Result<std::size_t> {
                    TRY(snapshots::followUndo(review.context(), *undone));
                    return review.countChanges();
                },
                [&registry, fork, held = all](const Result<std::size_t>& changes) mutable {
                    fork->record.changes = changes.value_or(fork->record.changes);
                    ++fork->revision;
                    registry.save(*fork);
                    held.reset();
                });
        }
    };
    source->withReview([](review::Review& review) -> Result<Times> { return review.context().ledger.undone; },
                       pass);
}

} // namespace paddock::supervisor
