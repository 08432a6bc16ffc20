#include "core/supervisor/lifecycle/lifecycle.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/supervisor/approvals/hosts.h"
#include "core/supervisor/lifecycle/container_files.h"
#include "core/supervisor/sandboxes/agent_setup.h"
#include "core/supervisor/sandboxes/blueprints.h"
#include "core/supervisor/sandboxes/preparation.h"

#include <algorithm>
#include <ranges>

namespace paddock::supervisor {
namespace {

/// Requests go with the run, but the user has to know what a stopped agent was waiting for.
void noteUnanswered(Sandbox& sandbox, const std::vector<approvals::Request>& requests)
{
    constexpr std::size_t longestTarget = 100;
    const auto last =
        std::ranges::find(std::views::reverse(requests), sandbox.id(), &approvals::Request::sandbox);
    if (last != requests.rend())
        sandbox.addNotice("It stopped with no answer to its request to " + last->verb + ' ' +
                          text::visible(sandbox.recorder()->mask(last->target).substr(0, longestTarget)) +
                          ". If it tries again after a start, you are asked again.");
}

std::unexpected<Error> wasRemoved(const Sandbox& sandbox)
{
    return fail(Error::Code::State, "the sandbox \"" + sandbox.name() + "\" has been removed");
}

} // namespace

bool isThrowAway(const Spec& spec)
{
    return spec.keep == Keep::Never || spec.demo || isSetUp(spec);
}

Lifecycle::Lifecycle(Services& services, Registry& registry, Approvals& approvals)
    : m_services(services), m_registry(registry), m_approvals(approvals)
{
    serveHostRequests(registry, approvals);
    for (const auto& sandbox : std::vector(registry.sandboxes())) {
        if (sandbox->hasSurvivor())
            continue;
        if (sandbox->spec().keep == Keep::Never)
            registry.remove(sandbox, Registry::History::Keep);
        else if (sandbox->stored().reach.containers)
            sandbox->withFilesAsTheyAre(takeContainersFiles);
    }
}

SandboxPtr Lifecycle::create(SandboxRequest request, const sys::Caller& caller,
                             const session::Options& options, const loop::Done<Started>& done)
{
    const auto command = request.spec.command;
    session::Options withPrompt = options;
    withPrompt.prompt = request.spec.prompt = request.prompt;
    const auto added = m_registry.add(std::move(request.spec), std::move(request.switches));
    if (!added) {
        done(fail(added.error()));
        return nullptr;
    }
    const SandboxPtr& sandbox = *added;
    sandbox->recorder()->learnSecrets(caller.environment);
    launch({sandbox, caller, command, command.empty(), true, withPrompt, done, std::move(request.source)});
    return sandbox;
}

void Lifecycle::start(const SandboxPtr& sandbox, const sys::Caller& caller, const session::Options& options,
                      const loop::Done<Started>& done)
{
    sandbox->whenSettled([=, this] {
        if (sandbox->isRemoved())
            return done(wasRemoved(*sandbox));
        if (sandbox->run())
            return done(
                fail(Error::Code::State, "the sandbox \"" + sandbox->name() + "\" is already running"));
        const auto command = Recorder::unmask(commandToRestart(sandbox->stored()), caller.environment);
        if (!command)
            return done(fail(command.error()));
        sys::Caller inFirstFolder = caller;
        inFirstFolder.folder = sys::joinPath(sandbox->project(), sandbox->spec().folder);
        sandbox->recorder()->learnSecrets(caller.environment);
        launch({sandbox, inFirstFolder, *command, command->empty(), false, options, done});
    });
}

void Lifecycle::exec(const SandboxPtr& sandbox, const sys::Caller& caller,
                     const std::vector<std::string>& command, const session::Options& options,
                     const loop::Done<Started>& done)
{
    sandbox->recorder()->learnSecrets(caller.environment);
    emit m_registry.used(sandbox);
    const auto spawn = [=, this](bool woken, const Result<Started>& running) {
        if (!running)
            return done(running);
        const auto spawned = [=, this](const Result<SessionPtr>& session) {
            if (session)
                return done(Started{sandbox, *session});
            // A sandbox that was started only for this command does not stay up without it.
            if (woken && sandbox->run() && !sandbox->run()->hasCommands())
                return stop(sandbox, [=] { done(fail(session.error())); });
            done(fail(session.error()));
        };
        sandbox->outlastDaemon();
        startCommand(m_services, sandbox, {caller, command, options}, spawned);
    };
    sandbox->whenSettled([=, this] {
        if (sandbox->isRemoved())
            done(wasRemoved(*sandbox));
        else if (sandbox->run())
            spawn(false, Started{sandbox, nullptr});
        else
            launch({sandbox, caller, command, true, false, options, std::bind_front(spawn, true)});
    });
}

void Lifecycle::wake(const SandboxPtr& sandbox, const sys::Caller& caller, const loop::Done<Started>& done,
                     Waking waking)
{
    sandbox->recorder()->learnSecrets(caller.environment);
    sandbox->whenSettled([=, this] {
        if (sandbox->isRemoved())
            done(wasRemoved(*sandbox));
        else if (sandbox->run())
            done(Started{sandbox, nullptr});
        else
            launch({sandbox, caller, {}, true, false, {}, done, {}, waking});
    });
}

void Lifecycle::onEnded(const SandboxPtr& sandbox, const Ending& ending)
{
    if (ending.reason != EndReason::Exited)
        noteUnanswered(*sandbox, m_approvals.requests());
    ignore(sys::catching([&] { m_approvals.leave(*sandbox); }));
    const SandboxLock lock = sandbox->dropRun();
    if (sandbox->stored().started == 0) {
        m_registry.remove(sandbox, Registry::History::Erase);
        return sandbox->afterFileWork([sandbox, lock] { lock.release(); });
    }
    if (ending.failure)
        sandbox->addNotice(ending.failure->message() + ", and ended the sandbox; its workspace is kept.");
    sandbox->noteEnding(lock, ending.reason, ending.main ? std::optional(ending.exit.code) : std::nullopt);

    const Keep keep = sandbox->spec().keep;
    if (keep == Keep::Never)
        return concludeEnd(sandbox, lock, ending, {.untouched = true});
    if (sandbox->stored().reach.containers)
        sandbox->withFilesAsTheyAre(takeContainersFiles);
    sandbox->withFilesAsTheyAre(
        [keep](Files& files) {
            return examine(files, keep == Keep::IfChanged ? Depth::FirstWork : Depth::Count);
        },
        [=, this](const Result<Leftovers>& left) { concludeEnd(sandbox, lock, ending, orTrouble(left)); });
    sandbox->withFilesAsTheyAre([](Files& files) { files.clearTemporary(); });
}

void Lifecycle::concludeEnd(const SandboxPtr& sandbox, const SandboxLock& lock, const Ending& ending,
                            const Leftovers& left)
{
    const Keep keep = sandbox->spec().keep;
    // Whoever was cut off, as by a limit, has been told that the workspace is kept.
    const bool cutOff = ending.reason != EndReason::Exited && ending.reason != EndReason::Stopped;
    const bool kept = keep == Keep::Always ||
                      (keep == Keep::IfChanged &&
                       (left.hasWork() || sandbox->stored().exports > 0 || (cutOff && !left.untouched)));
    // Whoever waits for the command is told of its end in any case.
    ignore(sys::catching([&] {
        sandbox->finishEnd(lock, left.changes, kept);
        if (kept || !left.untouched)
            keepLastScreen(sandbox);
        if (!kept)
            dismiss(sandbox, left);
    }));
    if (ending.main) {
        session::Exit exit = ending.exit;
        exit.kept = kept;
        exit.recoverable = sandbox->stored().setAside != 0;
        exit.changes = left.changes;
        ending.main->finish(exit);
    }
    lock.release();
}

void Lifecycle::dismiss(const SandboxPtr& sandbox, const Leftovers& left)
{
    if (left.untouched)
        m_registry.remove(sandbox, Registry::History::Keep);
    else
        m_registry.putAside(sandbox, left.hasWork());
}

void Lifecycle::keepLastScreen(const SandboxPtr& sandbox)
{
    if (!sandbox->mainSession())
        return;
    std::optional<database::ScreenRow> row;
    if (const auto& screen = sandbox->mainSession()->lastScreen())
        row = {screen->size.rows, screen->size.cols, sandbox->recorder()->mask(screen->repaint)};
    m_services.store.writer->queue(database::saveScreen(sandbox->id(), std::move(row)));
    m_services.flushStore(
        [sandbox, session = sandbox->mainSession()] { sandbox->forgetMainSession(session); });
}

void Lifecycle::stop(const SandboxPtr& sandbox, const std::function<void()>& done)
{
    sandbox->cancelStart();
    // A start that waits for init must not keep a stop waiting.
    if (sandbox->run())
        sandbox->run()->stop();
    // The sandbox holds this while it waits, and is there when it runs.
    sandbox->whenSettled([weak = std::weak_ptr(sandbox), done] {
        const SandboxPtr settled = weak.lock();
        if (settled->run())
            settled->run()->stop();
        settled->whenSettled(done);
    });
}

void Lifecycle::remove(const SandboxPtr& sandbox, const Removal& removal, const loop::Done<>& done)
{
    const bool forGood = removal.purge || isThrowAway(sandbox->spec());
    const auto lookThen = [=](const std::function<void(const Leftovers&)>& then) {
        if (sandbox->isRemoved() || (removal.force && forGood))
            return then({.untouched = true});
        const auto cancellation = removal.force ? sys::Cancellation() : removal.cancellation;
        const auto look = [cancellation](Files& files) {
            const sys::CancellationScope scope(cancellation);
            return examine(files, Depth::FirstWork);
        };
        sandbox->whenLocked(SandboxLock::Purpose::Look, [=](const SandboxLock& lock) {
            sandbox->withFiles(look, [=](const Result<Leftovers>& found) {
                const Leftovers left = orTrouble(found);
                if (const auto wanted = cancellation.passPointOfNoReturn(); !wanted)
                    done(wanted);
                else if (left.hasWork() && !removal.force)
                    done(fail(wouldLoseWork(sandbox->name(), left)));
                else
                    then(left);
                lock.release();
            });
        });
    };
    const auto finish = [=, this](Leftovers left) {
        // Keeping one attempt removes the others unseen, so even one that changed nothing can come back.
        left.untouched = left.untouched && sandbox->spec().attemptOf.empty();
        if (!sandbox->isRemoved())
            dismiss(sandbox, forGood ? Leftovers{.untouched = true} : left);
        // One that ended with its command may have been set aside meanwhile.
        else if (forGood && sandbox->stored().setAside != 0)
            m_registry.remove(sandbox, Registry::History::Keep);
        // The user wants the space back, so the copy that would speed up the next start goes too.
        sandbox->withFilesAsTheyAre(
            [&workspaces = m_services.workspaces, project = sandbox->project(),
             siblings = sandbox->spec().with](Files&) -> Result<> {
                for (const auto& sibling : siblings)
                    TRY(workspaces.dropCaches(sibling));
                return workspaces.dropCaches(project);
            },
            [=, this](const Result<>& dropped) { concludeRemoval(sandbox, dropped, done); });
    };
    const auto stopThenFinish = [=, this] { stop(sandbox, [=] { lookThen(finish); }); };
    if (removal.force)
        return stopThenFinish();
    // Looked at before the stop, so that a refusal leaves it running, and after, for what it wrote last.
    sandbox->whenSettled([=] {
        lookThen([=](const Leftovers& left) {
            if (sandbox->run() || sandbox->isMoving())
                stopThenFinish();
            else
                finish(left);
        });
    });
}

void Lifecycle::concludeRemoval(const SandboxPtr& sandbox, const Result<>& outcome, const loop::Done<>& done)
{
    // Otherwise a crash could bring it back, perhaps without its files.
    m_services.flushStore([=, this] {
        const auto written = m_services.store.writer->lastWrite();
        if (written || sandbox->stored().setAside == 0 || !m_registry.recover(sandbox, {}))
            return done(outcome);
        done(fail(Error::Code::State, '"' + sandbox->name() + "\" cannot be put aside (" +
                                          written.error().message() +
                                          "); with --purge it is deleted for good"));
    });
}

void Lifecycle::stopAll(const std::function<void()>& done)
{
    m_closing = true;
    const auto stopping = loop::whenReleased(*this, done);
    for (const auto& sandbox : std::vector(m_registry.sandboxes()))
        stop(sandbox, [stopping] {});
}

SessionPtr Lifecycle::findSession(const std::string& id) const
{
    for (const auto& sandbox : m_registry.sandboxes()) {
        if (sandbox->mainSession() && sandbox->mainSession()->id() == id)
            return sandbox->mainSession();
        if (auto session = sandbox->run() ? sandbox->run()->findSession(id) : nullptr)
            return session;
    }
    const auto adopted = std::ranges::find(m_adopted, id, &session::Session::id);
    return adopted == m_adopted.end() ? nullptr : *adopted;
}

} // namespace paddock::supervisor
