#include "core/api/types/run_events.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/network/secrets/run_secrets.h"
#include "core/supervisor/protocol/wording.h"
#include "core/supervisor/sandboxes/run.h"
#include "core/supervisor/sandboxes/run_credentials.h"
#include "core/supervisor/sandboxes/sandbox.h"

namespace paddock::supervisor {

struct SandboxLock::Hold {
    Hold(const SandboxPtr& locked, Purpose wanted) : sandbox(locked), purpose(wanted) { ++countIn(*locked); }
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;

    /// Its holder has thrown, or the daemon is ending. Neither is the moment to run those who wait.
    ~Hold()
    {
        if (const SandboxPtr locked = letGo(); locked && locked->m_registry)
            QMetaObject::invokeMethod(
                locked->m_registry, [locked] { locked->wakeWaiters(); }, Qt::QueuedConnection);
    }

    int& countIn(Sandbox& locked) const { return purpose == Purpose::Move ? locked.m_moves : locked.m_looks; }

    SandboxPtr letGo()
    {
        SandboxPtr locked = std::exchange(sandbox, {}).lock();
        if (locked)
            --countIn(*locked);
        return locked;
    }

    std::weak_ptr<Sandbox> sandbox;
    Purpose purpose;
};

void SandboxLock::release() const
{
    if (const SandboxPtr locked = m_hold ? m_hold->letGo() : nullptr)
        locked->wakeWaiters();
}

bool Sandbox::isSettled() const
{
    return m_moves == 0 && m_looks == 0 && !(m_run && m_run->isEnding());
}

void Sandbox::whenSettled(std::function<void()> then)
{
    if (isSettled())
        then();
    else
        m_waiters.push_back(std::move(then));
}

void Sandbox::whenLocked(SandboxLock::Purpose purpose, std::function<void(const SandboxLock&)> then)
{
    whenSettled([this, purpose, then = std::move(then)] { then(lockNow(purpose)); });
}

void Sandbox::unlockThen(const SandboxLock& lock, std::function<void()> first)
{
    m_waiters.insert(m_waiters.begin(), std::move(first));
    lock.release();
}

SandboxLock Sandbox::lockNow(SandboxLock::Purpose purpose)
{
    SandboxLock lock;
    lock.m_hold = std::make_shared<SandboxLock::Hold>(shared_from_this(), purpose);
    return lock;
}

void Sandbox::wakeWaiters()
{
    for (auto& waiter : std::exchange(m_waiters, {}))
        ignore(sys::catching([&] { whenSettled(std::move(waiter)); }));
}

void Sandbox::maskCommands()
{
    Spec& spec = m_stored.spec;
    spec.command = m_recorder->mask(spec.command);
    spec.resumeCommand = m_recorder->mask(spec.resumeCommand);
    spec.prompt = m_recorder->mask(spec.prompt);
}

void Sandbox::beginStart(const SandboxLock& /*lock*/, bool cancelled)
{
    m_stateBeforeStart = std::exchange(m_stored.state, State::Starting);
    *m_cancelled = cancelled;
    m_commandIsUnmasked = m_stored.started == 0;
    if (m_commandIsUnmasked)
        maskCommands();
}

void Sandbox::takeSettings(const SandboxLock& /*lock*/, const StartSettings& settings)
{
    m_layersAtStart = settings.layers;
    m_policy = settings.policy;
    m_routing = settings.routing;
    m_stored.searchPath = settings.caller.searchPath();
    m_stored.limits = settings.limits;
    // A value from a keyring or a command cannot be masked until the first start has read it.
    bool awaitsValues = false;
    for (const auto& [secret, origin] : m_policy->secrets) {
        if (secret.source() == policy::Secret::Source::Environment)
            m_recorder->learnSecret(secret.sourceName(), settings.caller.variable(secret.sourceName()));
        else
            awaitsValues = true;
    }
    if (!m_policy->secrets.empty())
        maskCommands();
    m_commandIsUnmasked = m_commandIsUnmasked && awaitsValues;
    save();
}

void Sandbox::noteProgress(const std::optional<workspace::Progress>& progress)
{
    m_status.progress = progress;
    if (progress)
        announce();
}

void Sandbox::takeRun(const SandboxLock& /*lock*/, NewRun begun)
{
    constexpr std::size_t mostHiddenShown = 100;
    m_backend = std::move(begun.backend);
    m_run = std::move(begun.run);
    followRun();
    if (m_stored.started != 0)
        m_services.store.writer->queue(database::forgetPositions(id()));
    m_stored.reach = std::move(begun.reach);
    // Such a notice has the only copy of what the user wrote, and a rewind starts again at once.
    for (const auto& notice : m_stored.notices)
        if (notice.starts_with("A prompt was not sent"))
            begun.notices.push_back("Before this start, a" + notice.substr(1));
    m_stored.notices = std::move(begun.notices);
    m_stored.hidden = std::move(begun.hidden);
    m_stored.hidden.resize(std::min(m_stored.hidden.size(), mostHiddenShown));
    m_stored.approximate.clear();
    for (const auto kind : m_backend->approximateLimits())
        m_stored.approximate.push_back(runner::shownKind(kind));
    m_status.alerts.clear();
    m_status.awaitsInput = false;
    m_status.endReason.reset();
    for (const auto& held : m_run->secrets().held())
        maskSecret(*m_recorder, held);
    maskCommands();
    m_commandIsUnmasked = false;
}

void Sandbox::followRun()
{
    QObject::connect(m_run.get(), &Run::terminalsChanged, m_run.get(), [this] { announce(); });
    QObject::connect(m_run.get(), &Run::alerted, m_run.get(),
                     [this](const limits::Alert& alert) { noteAlert(alert); });
}

void Sandbox::finishStart(const SandboxLock& /*lock*/, const SessionPtr& main)
{
    m_stored.state = State::Running;
    m_stored.started = text::nowMs();
    m_stored.ended = 0;
    if (main) {
        m_stored.session = main->id();
        m_stored.exitCode.reset();
        m_mainSession = main;
    }
    save();
}

void Sandbox::abandonStart(const SandboxLock& /*lock*/)
{
    if (m_run)
        releaseRun();
    m_status.progress.reset();
    m_stored.state = m_stateBeforeStart;
    save();
}

SandboxLock Sandbox::dropRun()
{
    SandboxLock lock = lockNow(SandboxLock::Purpose::Move);
    releaseRun();
    return lock;
}

void Sandbox::releaseRun()
{
    m_run.reset();
    std::promise<void> unmounted;
    m_unmounted = unmounted.get_future().share();
    m_outlasts = false;
    const backend::Backend& ended = *m_backend;
    loop::Task unmount = [&writer = *m_services.store.writer, owned = std::move(m_backend),
                          unmounted = std::move(unmounted)]() mutable {
        // Until the last events are written, the runner has the only copy that would outlast a crash.
        const auto written = std::make_shared<std::promise<void>>();
        writer.flush([written](const Result<>&) { written->set_value(); });
        written->get_future().wait();
        owned.reset();
        unmounted.set_value();
    };
    const bool savesWorktrees = spec().keep != Keep::Never && m_stored.started != 0;
    withFilesAsTheyAre([&ended, savesWorktrees](Files& files) {
        const auto root = savesWorktrees ? ended.openFiles() : fail(Error::Code::NotFound, {});
        if (!root)
            return;
        if (const auto review = files.review())
            if (const auto saved = files.gitWork.saveWorktrees(**review, root->get()); !saved)
                qWarning("%s", text::visible(saved.error().message()).c_str());
    });
    m_strand.start([&workers = m_services.workers, unmount = std::move(unmount)]() mutable {
        workers.start(std::move(unmount));
    });
}

void Sandbox::noteEnding(const SandboxLock& /*lock*/, api::EndReason reason, std::optional<int> exitCode)
{
    m_status.endReason = reason;
    if (exitCode)
        m_stored.exitCode = exitCode;
    m_recorder->record(api::StopEvent{.reason = reason, .exitCode = exitCode});
}

void Sandbox::finishEnd(const SandboxLock& /*lock*/, std::size_t changes, bool kept)
{
    m_stored.state = m_status.endReason == api::EndReason::Interrupted ? State::Interrupted : State::Stopped;
    m_stored.ended = text::nowMs();
    // Having been announced as kept, it stays until the user removes it.
    if (kept)
        m_stored.spec.keep = Keep::Always;
    noteFilesChanged(changes);
}

void Sandbox::finishFork(const SandboxLock& /*lock*/, const Sandbox& source, const std::string& point,
                         std::size_t changes)
{
    const StoredSandbox& from = source.stored();
    m_stored.state = State::Stopped;
    m_stored.started = m_stored.ended = m_stored.created;
    m_stored.changes = changes;
    m_stored.hidden = from.hidden;
    m_stored.searchPath = from.searchPath;
    m_stored.reach = from.reach;
    m_stored.limits = from.limits;
    m_stored.conversation = from.conversation;
    // Lists show the two by their titles.
    if (const auto& title = from.task.title.empty() ? from.task.firstPrompt : from.task.title; !title.empty())
        m_stored.task.firstPrompt = title.starts_with("Fork of ") ? title : "Fork of " + title;
    m_stored.task.lastWords = from.task.lastWords;
    m_stored.forkOf = source.name();
    m_stored.forkPoint = point;
    m_routing = source.m_routing;
    withFilesAsTheyAre([path = from.searchPath](Files& files) { files.gitWork.setSearchPath(path); });
    save();
}

} // namespace paddock::supervisor
