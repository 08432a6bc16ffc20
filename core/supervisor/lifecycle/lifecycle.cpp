#include "core/supervisor/lifecycle/lifecycle.h"

#include "core/api/types/events.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/git_work/temporary.h"
#include "core/isolation/namespaces/rename_fix.h"
#include "core/supervisor/sandboxes/agent_setup.h"
#include "core/supervisor/sandboxes/blueprints.h"
#include "core/supervisor/sandboxes/limit_enforcer.h"
#include "core/supervisor/sandboxes/preparation.h"
#include "core/supervisor/sandboxes/rules.h"
#include "core/supervisor/sandboxes/run_credentials.h"

namespace paddock::supervisor {
namespace {

constexpr std::size_t mostHiddenShown = 100;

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
    for (const auto& sandbox : std::vector(registry.sandboxes()))
        if (sandbox->record.spec.keep == Keep::Never)
            registry.remove(sandbox, Registry::History::Keep);
}

void Lifecycle::whenSettled(const SandboxPtr& sandbox, std::function<void()> move)
{
    if (sandbox->busy || sandbox->examining > 0 || (sandbox->run && sandbox->run->isEnding()))
        sandbox->waiters.push_back(std::move(move));
    else
        move();
}

void Lifecycle::settle(const SandboxPtr& sandbox)
{
    sandbox->busy = false;
    wakeWaiters(sandbox);
}

void Lifecycle::wakeWaiters(const SandboxPtr& sandbox)
{
    for (auto& move : std::exchange(sandbox->waiters, {}))
        whenSettled(sandbox, std::move(move));
}

SandboxPtr Lifecycle::create(Spec spec, const sys::Caller& caller, const session::Options& options,
                             const loop::Done<Started>& done)
{
    const auto command = spec.command;
    const auto sandbox = m_registry.add(std::move(spec));
    if (!sandbox) {
        done(fail(sandbox.error()));
        return nullptr;
    }
    (*sandbox)->recorder->learnSecrets(caller.environment);
    (*sandbox)->record.spec.command = (*sandbox)->recorder->mask(command);
    (*sandbox)->record.spec.resumeCommand = (*sandbox)->recorder->mask((*sandbox)->record.spec.resumeCommand);
    launch({*sandbox, caller, command, command.empty(), true, options, done});
    return *sandbox;
}

void Lifecycle::start(const SandboxPtr& sandbox, const sys::Caller& caller, const session::Options& options,
                      const loop::Done<Started>& done)
{
    whenSettled(sandbox, [=, this] {
        if (sandbox->removed)
            return done(wasRemoved(*sandbox));
        if (sandbox->run)
            return done(
                fail(Error::Code::State, "the sandbox \"" + sandbox->name() + "\" is already running"));
        const auto command = Recorder::unmask(commandToRestart(sandbox->record), caller.environment);
        if (!command)
            return done(fail(command.error()));
        sys::Caller inFirstFolder = caller;
        inFirstFolder.folder = sys::joinPath(sandbox->record.spec.project, sandbox->record.spec.folder);
        sandbox->recorder->learnSecrets(caller.environment);
        launch({sandbox, inFirstFolder, *command, command->empty(), false, options, done});
    });
}

void Lifecycle::exec(const SandboxPtr& sandbox, const sys::Caller& caller,
                     const std::vector<std::string>& command, const session::Options& options,
                     const loop::Done<Started>& done)
{
    sandbox->recorder->learnSecrets(caller.environment);
    emit m_registry.used(sandbox);
    const auto spawn = [=, this](bool woken, const Result<Started>& running) {
        if (!running)
            return done(running);
        const auto spawned = [=, this](const Result<SessionPtr>& session) {
            if (session)
                return done(Started{sandbox, *session});
            // A sandbox that was started only for this command does not stay up without it.
            if (woken && sandbox->run && !sandbox->run->hasCommands())
                return stop(sandbox, [=] { done(fail(session.error())); });
            done(fail(session.error()));
        };
        std::vector<std::string> notices;
        auto request =
            spawnRequest(m_services, *sandbox, caller, command, options.terminal.has_value(), notices);
        if (request)
            sandbox->run->spawn(std::move(*request), options, spawned);
        else
            spawned(fail(request.error()));
    };
    whenSettled(sandbox, [=, this] {
        if (sandbox->removed)
            done(wasRemoved(*sandbox));
        else if (sandbox->run)
            spawn(false, Started{sandbox, nullptr});
        else
            launch({sandbox, caller, command, true, false, options, std::bind_front(spawn, true)});
    });
}

void Lifecycle::wake(const SandboxPtr& sandbox, const sys::Caller& caller, const loop::Done<Started>& done)
{
    sandbox->recorder->learnSecrets(caller.environment);
    launch({sandbox, caller, {}, true, false, {}, done});
}

void Lifecycle::launch(Launch job)
{
    const SandboxPtr sandbox = job.sandbox;
    const State before = std::exchange(sandbox->record.state, State::Starting);
    sandbox->busy = true;
    *sandbox->cancelled = m_closing;
    const Spec& spec = sandbox->record.spec;
    const auto layers = layersForStart(m_services, sandbox->record.spec, job.caller, job.command,
                                       job.command.empty() && !job.fresh);
    if (!layers)
        return abandon(job, before, layers.error());
    sandbox->policy = std::make_shared<policy::Policy>(policy::merge(*layers));
    maskSecretVariables(*sandbox, job.caller);
    sandbox->record.searchPath = job.caller.searchPath();
    sandbox->record.limits =
        withPolicy(limits::Limits::fitting(m_services.places.state), spec, *sandbox->policy);
    m_registry.save(*sandbox);
    // Nothing starts that could not be recorded. A full disk refuses the start by itself, and may be over.
    if (const auto written = m_services.store.writer->lastWrite();
        !written && written.error().errnum() != ENOSPC)
        return abandon(job, before, written.error());

    const auto onProgress = [this, weak = std::weak_ptr(sandbox),
                             cancelled = sandbox->cancelled](const workspace::Progress& progress) {
        m_services.workers.toMain([this, weak, progress] {
            if (const auto copying = weak.lock()) {
                copying->progress = progress;
                emit m_registry.changed(*copying);
            }
        });
        return !*cancelled;
    };
    BootJob boot{spec,
                 job.caller,
                 job.command.empty() ? "" : job.command.front(),
                 sandbox->policy,
                 sandbox->record.limits,
                 job.fresh,
                 onProgress,
                 sandbox->unmounted};
    boot.cancelled = sandbox->cancelled;
    sandbox->record.spec.afterFreeze = {};
    sandbox->record.spec.sameBaseAs.clear();
    auto work = [this, boot = std::move(boot)](Files& files) -> Result<Booted> {
        files.gitWork.setSearchPath(boot.caller.searchPath());
        // After a crash, nobody has.
        if (!boot.fresh)
            files.clearTemporary();
        auto booted = TRY(bootSandbox(m_services, files, boot));
        if (const auto returned =
                git_work::returnWorktrees(*TRY(files.workspace()), m_services.lockedFiles.get(),
                                          booted.instance->peek(wire::Started::Root));
            !returned)
            booted.notices.push_back("A worktree could not be put back, but is in the review: " +
                                     text::visible(returned.error().message()));
        return booted;
    };
    const bool fileGone = std::ranges::any_of(*layers, [](const policy::Settings& layer) {
        return layer.layer == policy::Layer::Repository && layer.digest.empty();
    });
    sandbox->withFiles(
        std::move(work), [this, before, fileGone, job = std::move(job)](Result<Booted> booted) {
            job.sandbox->progress.reset();
            if (!booted)
                return abandon(job, before, booted.error());
            if (fileGone)
                booted->notices.emplace_back("The paddock.toml that you trusted is gone. Its restrictions "
                                             "stay until you accept that with `paddock trust`.");
            if (const auto begun = beginRun(job, std::move(*booted)); !begun)
                return abandon(job, before, begun.error());
            spawnMain(job);
        });
    m_registry.label(sandbox);
}

Result<> Lifecycle::beginRun(const Launch& job, Booted booted)
{
    const SandboxPtr& sandbox = job.sandbox;
    StoredSandbox& record = sandbox->record;
    Run::Setup setup{.instance = std::move(booted.instance), .recorder = sandbox->recorder};
    setup.rules = TRY(networkRules(record.spec, *sandbox->policy));
    setup.rules = booted.outside.addTo(std::move(setup.rules));
    setup.gate.proxies = booted.outside.proxies;
    setup.gate.extraRoots = booted.outside.extraRoots;
    record.reach = reachOf(*sandbox->policy, setup.rules);
    record.notices = std::move(booted.notices);
    record.hidden = std::move(booted.hidden);
    record.hidden.resize(std::min(record.hidden.size(), mostHiddenShown));
    // If that fails, the rename gets the kernel's own answer.
    setup.beforeFolderRename = [files = sandbox->files](int root, const std::string& path) {
        const std::scoped_lock lock(files->rebuilding);
        ignore(rename_fix::makeRenamable(root, path));
    };
    setup.gate.forbiddenPorts = m_services.forbiddenPorts;
    if (record.spec.trial)
        setup.gate.routes = record.spec.trial->routes;
    if (record.spec.demo)
        setup.gate.routes.push_back(TRY(m_services.demoRoute()));
    sandbox->run = std::make_unique<Run>(m_services, std::move(setup));
    adoptSecrets(*sandbox, std::move(booted.secrets));
    if (*sandbox->cancelled)
        return fail(Error::Code::Cancelled, "the sandbox was stopped while it was starting");
    // The guard goes first, so that it lets go of the run's instance before onEnded() does.
    auto guard =
        std::make_unique<LimitEnforcer>(m_registry, *sandbox, std::move(*booted.disk), booted.diskAtStart);
    TRY(sandbox->run->begin(m_approvals.rulesFor(*sandbox)));
    guard.release()->setParent(sandbox->run.get());

    m_approvals.attend(sandbox);
    connect(sandbox->run.get(), &Run::ended, this,
            [this, weak = std::weak_ptr(sandbox)](const Ending& ending) { onEnded(weak.lock(), ending); });
    connect(sandbox->run.get(), &Run::terminalsChanged, this, [this, weak = std::weak_ptr(sandbox)] {
        if (const auto owner = weak.lock(); owner && owner->run)
            emit m_registry.changed(*owner);
    });
    sandbox->endReason.clear();
    sandbox->recorder->record(
        api::StartEvent{.command = job.idle ? std::vector<std::string>() : record.spec.command});
    emit m_registry.runBegan(sandbox, job.caller);
    return {};
}

void Lifecycle::spawnMain(const Launch& job)
{
    const auto running = [this, job](const Result<SessionPtr>& session) {
        const SandboxPtr& sandbox = job.sandbox;
        StoredSandbox& record = sandbox->record;
        if (!session) {
            // The answer waits until the run is over, and a sandbox that never ran is gone.
            sandbox->waiters.insert(sandbox->waiters.begin(),
                                    [job, error = session.error()] { job.done(fail(error)); });
            return sandbox->run->stop();
        }
        record.state = State::Running;
        record.started = text::nowMs();
        record.ended = 0;
        if (*session) {
            record.session = (*session)->id();
            record.exitCode.reset();
            sandbox->mainSession = *session;
        }
        m_registry.save(*sandbox);
        // From now on the sandbox may hold work, so its record does not wait for a batch.
        m_services.store.writer->flush([](const Result<>&) {});
        job.done(Started{sandbox, *session});
        settle(sandbox);
    };
    if (job.idle)
        return running(SessionPtr());
    auto request = spawnRequest(m_services, *job.sandbox, job.caller, job.command,
                                job.options.terminal.has_value(), job.sandbox->record.notices);
    if (!request)
        return running(fail(request.error()));
    request->main = true;
    job.sandbox->run->spawn(std::move(*request), job.options, running);
}

void Lifecycle::abandon(const Launch& job, State before, const Error& error)
{
    const SandboxPtr& sandbox = job.sandbox;
    if (sandbox->run)
        releaseRun(*sandbox);
    sandbox->record.state = before;
    if (job.fresh)
        m_registry.remove(sandbox, Registry::History::Erase);
    m_registry.save(*sandbox);
    sandbox->withFiles([](Files&) { return true; },
                       [job, error](bool) {
                           job.done(fail(error));
                           settle(job.sandbox);
                       });
}

void Lifecycle::releaseRun(Sandbox& sandbox)
{
    std::promise<void> unmounted;
    sandbox.unmounted = unmounted.get_future().share();
    auto instance = sandbox.run->takeInstance();
    const int root = instance->peek(wire::Started::Root);
    loop::Task unmount = [instance = std::move(instance), unmounted = std::move(unmounted)]() mutable {
        instance.reset();
        unmounted.set_value();
    };
    if (sandbox.record.spec.keep == Keep::Never || sandbox.record.started == 0) {
        m_services.workers.start(std::move(unmount));
    } else {
        sandbox.strand.start([&workers = m_services.workers, files = sandbox.files, root,
                              unmount = std::move(unmount)]() mutable {
            if (const auto review = files->review())
                if (const auto saved = files->gitWork.saveWorktrees(**review, root); !saved)
                    qWarning("%s", text::visible(saved.error().message()).c_str());
            workers.start(std::move(unmount));
        });
    }
    sandbox.secrets.reset();
    sandbox.run.release()->deleteLater();
}

void Lifecycle::onEnded(const SandboxPtr& sandbox, const Ending& ending)
{
    StoredSandbox& record = sandbox->record;
    sandbox->busy = true;
    releaseRun(*sandbox);
    if (record.started == 0) {
        m_registry.remove(sandbox, Registry::History::Erase);
        return sandbox->withFiles([](Files&) { return true; }, [sandbox](bool) { settle(sandbox); });
    }
    sandbox->endReason = ending.reason;
    if (ending.main)
        record.exitCode = ending.exit.code;
    sandbox->recorder->record(
        api::StopEvent{.reason = api::named<api::EndReason>(ending.reason).value(),
                       .exitCode = ending.main ? std::optional(ending.exit.code) : std::nullopt});

    const Keep keep = record.spec.keep;
    const auto conclude = [this, sandbox, ending, keep](const Leftovers& left) {
        const bool interrupted = ending.reason == "interrupted";
        // Whoever was cut off, as by a limit, has been told that the workspace is kept.
        const bool cutOff = ending.reason != "exited" && ending.reason != "stopped";
        const bool kept = keep == Keep::Always ||
                          (keep == Keep::IfChanged &&
                           (left.hasWork() || sandbox->record.exports > 0 || (cutOff && !left.untouched)));
        sandbox->record.state = interrupted ? State::Interrupted : State::Stopped;
        sandbox->record.ended = text::nowMs();
        sandbox->record.changes = left.changes;
        ++sandbox->revision;
        // Having been announced as kept, it stays until the user removes it.
        if (kept)
            sandbox->record.spec.keep = Keep::Always;
        m_registry.save(*sandbox);
        if (kept || !left.untouched)
            keepLastScreen(sandbox);
        if (!kept)
            dismiss(sandbox, left);
        if (ending.main) {
            session::Exit exit = ending.exit;
            exit.kept = kept;
            exit.recoverable = sandbox->record.setAside != 0;
            exit.changes = left.changes;
            ending.main->finish(exit);
        }
        settle(sandbox);
    };
    if (keep == Keep::Never)
        return conclude({.untouched = true});
    sandbox->withFiles(
        [keep](Files& files) {
            return examine(files, keep == Keep::IfChanged ? Depth::FirstWork : Depth::Count);
        },
        conclude);
    sandbox->strand.start([files = sandbox->files] { files->clearTemporary(); });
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
    if (!sandbox->mainSession)
        return;
    std::optional<database::ScreenRow> row;
    if (const auto* screen = sandbox->mainSession->screen())
        row = {screen->rows(), screen->cols(), sandbox->recorder->mask(screen->repaint())};
    m_services.store.writer->queue(database::saveScreen(sandbox->record.id, std::move(row)));
    m_services.flushStore([sandbox, session = sandbox->mainSession] {
        if (sandbox->mainSession == session)
            sandbox->mainSession.reset();
    });
}

void Lifecycle::stop(const SandboxPtr& sandbox, const std::function<void()>& done)
{
    *sandbox->cancelled = true;
    // A start that waits for init must not keep a stop waiting.
    if (sandbox->run)
        sandbox->run->stop();
    // The sandbox holds this while it waits, and is there when it runs.
    whenSettled(sandbox, [weak = std::weak_ptr(sandbox), done] {
        const SandboxPtr settled = weak.lock();
        if (settled->run)
            settled->run->stop();
        whenSettled(settled, done);
    });
}

void Lifecycle::remove(const SandboxPtr& sandbox, const Removal& removal, const loop::Done<>& done)
{
    const bool forGood = removal.purge || isThrowAway(sandbox->record.spec);
    const auto lookThen = [=](const std::function<void(const Leftovers&)>& then) {
        if (sandbox->removed || (removal.force && forGood))
            return then({.untouched = true});
        ++sandbox->examining;
        const auto cancellation = removal.force ? sys::Cancellation() : removal.cancellation;
        const auto look = [cancellation](Files& files) {
            const sys::CancellationScope scope(cancellation);
            return examine(files, Depth::FirstWork);
        };
        sandbox->withFiles(look, [=](const Leftovers& left) {
            --sandbox->examining;
            if (const auto wanted = cancellation.passPointOfNoReturn(); !wanted)
                done(wanted);
            else if (left.hasWork() && !removal.force)
                done(fail(wouldLoseWork(sandbox->name(), left)));
            else
                then(left);
            wakeWaiters(sandbox);
        });
    };
    const auto finish = [=, this](const Leftovers& left) {
        if (!sandbox->removed)
            dismiss(sandbox, forGood ? Leftovers{.untouched = true} : left);
        // One that ended with its command may have been set aside meanwhile.
        else if (forGood && sandbox->record.setAside != 0)
            m_registry.remove(sandbox, Registry::History::Keep);
        // The user wants the space back, so the copy that would speed up the next start goes too.
        sandbox->withFiles([&workspaces = m_services.workspaces, project = sandbox->record.spec.project](
                               Files&) { return workspaces.dropCaches(project); },
                           [=, this](const Result<>& dropped) { concludeRemoval(sandbox, dropped, done); });
    };
    const auto stopThenFinish = [=, this] { stop(sandbox, [=] { lookThen(finish); }); };
    if (removal.force)
        return stopThenFinish();
    // Looked at before the stop, so that a refusal leaves it running, and after, for what it wrote last.
    whenSettled(sandbox, [=] {
        lookThen([=](const Leftovers& left) {
            if (sandbox->run || sandbox->busy)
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
        if (written || sandbox->record.setAside == 0 || !m_registry.recover(sandbox, {}))
            return done(outcome);
        done(fail(Error::Code::State, '"' + sandbox->name() + "\" cannot be put aside (" +
                                          written.error().message() +
                                          "); with --purge it is deleted for good"));
    });
}

void Lifecycle::stopAll(const std::function<void()>& done)
{
    m_closing = true;
    const auto left = std::make_shared<std::size_t>(m_registry.sandboxes().size() + 1);
    const auto one = [left, done] {
        if (--*left == 0)
            done();
    };
    for (const auto& sandbox : std::vector(m_registry.sandboxes()))
        stop(sandbox, one);
    one();
}

SessionPtr Lifecycle::findSession(const std::string& id) const
{
    for (const auto& sandbox : m_registry.sandboxes()) {
        if (sandbox->mainSession && sandbox->mainSession->id() == id)
            return sandbox->mainSession;
        if (auto session = sandbox->run ? sandbox->run->findSession(id) : nullptr)
            return session;
    }
    return nullptr;
}

} // namespace paddock::supervisor
