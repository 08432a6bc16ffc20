#include "core/supervisor/sandboxes/run.h"

#include "core/api/types/failed_start.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/isolation/wire/socket_messages.h"
#include "core/supervisor/sandboxes/activity.h"

#include <QCoreApplication>
#include <QPointer>
#include <csignal>
#include <nlohmann/json.hpp>
#include <sys/wait.h>
#include <unistd.h>

namespace paddock::supervisor {
namespace {

using namespace std::chrono_literals;
using Fd = wire::Started::Fd;

constexpr auto stopGrace = 1000ms;
constexpr std::size_t mostCommands = 256;
constexpr std::size_t mostAgentEventBytes = 256 << 10;

Error spawnError(const wire::SpawnFailed& failure, const std::string& program, const std::string& folder)
{
    using Stage = wire::SpawnFailed::Stage;
    if (failure.stage == Stage::Folder)
        return {Error::Code::Invalid,
                "the folder " + text::visible(folder) + " is not in the sandbox; start from one that is"};
    if (failure.stage == Stage::Program && (failure.errnum == ENOENT || failure.errnum == ENOTDIR))
        return {Error::Code::NotFound,
                "the command \"" + text::visible(program) +
                    "\" was not found in the sandbox; check its name, or install it and put it on your PATH"};
    return api::cannotRun(failure.errnum, program);
}

} // namespace

Run::Run(Services& services, boot::Instance& instance, Setup setup)
    : m_services(services), m_instance(instance), m_setup(std::move(setup)), m_init(instance.takeInit()),
      m_initReadable(
          m_init.fd(), loop::FdWatch::Ready::ToRead, [this] { readFromInit(); }, this),
      m_initWritable(
          m_init.fd(), loop::FdWatch::Ready::ToWrite, [this] { flushToInit(); }, this),
      m_helperGone(
          instance.helperFd(), loop::FdWatch::Ready::ToRead, [this] { finish(); }, this),
      m_preparations(services.workers),
      m_freezer(std::make_shared<limits::Freezer>(
          instance.cgroup().openFreezer(),
          sys::duplicate(instance.peek(Fd::Proc)).value_or(sys::UniqueFd()))),
      m_freezing(services.workers)
{}

Run::~Run()
{
    m_finished = true;
    m_gate.reset();
    m_watcher.reset();
    m_limits.reset();
    m_kept.clear();
}

Result<> Run::begin(RunLimits::Setup limits, policy::NetworkRules rulesWithGrants)
{
    m_limits = std::make_unique<RunLimits>(*this, m_instance, *m_setup.recorder, std::move(limits));
    m_agentEvents =
        TRY(sys::openAt(AT_FDCWD, sharedFolder() + "/events.jsonl", O_WRONLY | O_CREAT | O_APPEND, 0644));
    Recorder* recorder = m_setup.recorder.get();
    watch::Observer observer{
        .exec =
            [this, recorder](const watch::ExecEvent& event) {
                recordActivity(*recorder, event);
                m_limits->noteActivity();
            },
        .exit = [recorder](const watch::ExitEvent& event) { recordActivity(*recorder, event); },
        .waitForRoom = [recorder] { return recorder->waitForRoom(); },
        .beforeFolderRename = m_setup.beforeFolderRename,
        .failed = [this](const Error& cause) { postFailure(cause); }};
    auto root = TRY(openRoot());
    auto proc = TRY(sys::duplicate(m_instance.peek(Fd::Proc)));
    m_watcher = TRY(watch::Watcher::start(m_instance.take(Fd::Seccomp), std::move(root), std::move(proc),
                                          std::move(observer)));
    TRY(openGate(std::move(rulesWithGrants)));
    m_initReadable.setEnabled(true);
    m_helperGone.setEnabled(true);
    return {};
}

Result<> Run::openGate(policy::NetworkRules rules)
{
    gate::Observer observer{
        .connect = [this](const gate::ConnectEvent& event) { onConnect(event); },
        .disconnect =
            [this](const gate::DisconnectEvent& event) {
                m_sent += event.sent;
                m_received += event.received;
                recordActivity(*m_setup.recorder, event);
            },
        .released = [this](gate::Hold hold) { post([this, hold] { emit released(hold); }); },
        .notice = [this](const std::string& message) { post([this, message] { tell(message); }); },
        .failed = [this](const Error& cause) { postFailure(cause); }};
    m_setup.gate.hostPids = [this] { return m_watcher->processes().hostPids(); };
    auto proc = TRY(sys::duplicate(m_instance.peek(Fd::Proc)));
    gate::Descriptors descriptors{m_instance.take(Fd::Gate), m_instance.take(Fd::ResolverUdp),
                                  m_instance.take(Fd::ResolverTcp), m_instance.take(Fd::SocketDiag),
                                  std::move(proc)};
    m_gate = TRY(m_services.gate.open(std::move(descriptors),
                                      std::make_shared<policy::NetworkRules>(std::move(rules)),
                                      std::move(observer), m_setup.gate));
    return {};
}

// On the gate's thread. An allowed connection involves nobody else.
void Run::onConnect(const gate::ConnectEvent& event)
{
    while (!m_setup.recorder->waitForRoom() && !m_finished) {
    }
    recordActivity(*m_setup.recorder, event);
    if (event.verdict == policy::Verdict::Hold) {
        const auto ancestry = ancestryOf(event.pid.value_or(0));
        post([this, event, ancestry] { emit held(event, ancestry); });
    } else if (event.verdict == policy::Verdict::Deny && !event.quiet) {
        post([this, denial = api::Denial{api::RequestKind::Host, event.target, event.rule}] {
            noteDenial(denial);
        });
    }
}

std::vector<std::string> Run::ancestryOf(int pid) const
{
    std::vector<std::string> ancestry;
    for (auto& argv : m_watcher->processes().ancestry(pid))
        ancestry.push_back(text::showCommand(m_setup.recorder->mask(std::move(argv))));
    return ancestry;
}

void Run::post(std::function<void()> task)
{
    QMetaObject::invokeMethod(
        this,
        [this, task = std::move(task)] {
            if (!m_finished)
                task();
        },
        Qt::QueuedConnection);
}

void Run::postFailure(const Error& cause)
{
    ignore(sys::catching([&] { post([this, cause] { abort(cause); }); }));
}

Error Run::endedEarly() const
{
    if (m_ending && m_ending->failure)
        return *m_ending->failure;
    return {Error::Code::State, "the sandbox ended before the command could start"};
}

void Run::prepare(std::move_only_function<Result<>()> work, loop::Done<> done)
{
    if (isEnding())
        return done(fail(endedEarly()));
    m_preparing.push_back(std::move(done));
    m_preparations.run(std::move(work), [self = QPointer(this)](const Result<>& prepared) {
        if (!self || self->isEnding())
            return;
        const auto next = std::move(self->m_preparing.front());
        self->m_preparing.pop_front();
        loop::runFor(self, [&] { next(prepared); });
    });
}

void Run::spawn(wire::Spawn request, const session::Options& options, loop::Done<SessionPtr> done)
{
    if (m_suspended)
        return done(fail(Error::Code::State, "the sandbox is suspended; `paddock resume` lets it go on"));
    if (m_commands.size() >= mostCommands)
        return done(fail(Error::Code::Limit, "the sandbox already runs 256 commands; wait for some to end"));
    const std::uint32_t id = request.id = ++m_lastId;
    auto session = std::make_shared<session::Session>(options, [self = QPointer(this), id](int number) {
        if (self && !self->m_finished) {
            self->m_init.post(wire::Signal{id, number});
            self->flushToInit();
        }
    });
    session->describeStreams(request);
    if (request.argv.empty() ||
        std::ranges::any_of(request.argv, [](const auto& word) { return word.contains('\0'); }))
        return done(fail(Error::Code::Invalid, "a command needs a program, and cannot hold a NUL byte"));
    std::string encoded;
    wire::encoding::put(encoded, request);
    if (encoded.size() > wire::spawnMessageLimit)
        return done(fail(Error::Code::Limit, "the command and its environment are larger than 8 MB"));
    connect(session.get(), &session::Session::failed, this, &Run::abort);
    connect(session.get(), &session::Session::output, this, [this] { m_limits->noteActivity(); });
    if (options.onEarlyNotice)
        connect(session.get(), &session::Session::notice, this,
                [this, id, tell = options.onEarlyNotice](const std::string& message) {
                    if (const auto found = m_commands.find(id);
                        found != m_commands.end() && found->second.onStart)
                        tell(message);
                });
    m_commands.emplace(
        id, Command{std::move(session), request.argv[0], request.folder, request.main, std::move(done)});
    m_init.post(request);
    flushToInit();
}

SessionPtr Run::findSession(const std::string& id) const
{
    for (const auto& [number, command] : m_commands)
        if (command.session->id() == id)
            return command.session;
    return nullptr;
}

void Run::forEachSession(const std::function<void(session::Session&)>& visit) const
{
    for (const auto& [id, command] : m_commands)
        visit(*command.session);
}

std::vector<Run::Terminal> Run::terminals() const
{
    std::vector<Terminal> found;
    for (const auto& [id, command] : m_commands)
        if (command.session->screen() && !command.onStart)
            found.push_back({command.session.get(), command.program});
    return found;
}

void Run::tell(const std::string& message) const
{
    forEachSession([&](session::Session& session) { emit session.notice(message); });
}

void Run::tellAgent(std::string_view kind, Json fields)
{
    fields.update({{"kind", kind}, {"time", text::timestamp(text::nowMs())}});
    const std::string line = text::encodeJson(std::move(fields)) + '\n';
    m_agentEventBytes += line.size();
    if (m_agentEventBytes > mostAgentEventBytes && ::ftruncate(m_agentEvents.get(), 0) == 0)
        m_agentEventBytes = line.size();
    ignore(sys::writeAll(m_agentEvents.get(), line));
}

void Run::noteDenial(const api::Denial& denial)
{
    forEachSession([&](session::Session& session) { session.noteDenial(denial); });
    tellAgent("denial",
              {{"request_kind", nameOf(denial.kind)}, {"target", denial.target}, {"reason", denial.reason}});
}

Run::Traffic Run::countTraffic(Traffic measured)
{
    const Traffic closed = closedTraffic();
    m_mostTraffic = {std::max({m_mostTraffic.sent, measured.sent, closed.sent}),
                     std::max({m_mostTraffic.received, measured.received, closed.received})};
    return m_mostTraffic;
}

Result<sys::UniqueFd> Run::openRoot() const
{
    return sys::duplicate(m_instance.peek(Fd::Root));
}

Result<sys::UniqueFd> Run::openInProc(const std::string& name) const
{
    return sys::openAt(m_instance.peek(Fd::Proc), name, O_RDONLY | O_DIRECTORY);
}

Result<sys::UniqueFd> Run::openHelper() const
{
    return sys::duplicate(m_instance.helperFd());
}

void Run::restrict(const wire::Restrict& restriction)
{
    m_init.post(restriction);
    flushToInit();
}

void Run::makeSockets(std::uint16_t listenOn, loop::Done<std::vector<sys::UniqueFd>> done)
{
    if (m_finished)
        return;
    m_socketAskers.push_back(std::move(done));
    m_init.post(wire::MakeSockets{listenOn});
    flushToInit();
}

void Run::flushToInit()
{
    // If init has gone, reading finds that out.
    m_initWritable.setEnabled(!m_init.flush().value_or(true));
}

void Run::readFromInit()
{
    // Denials that the gate posted before the command ended belong in its result.
    QCoreApplication::sendPostedEvents(this, QEvent::MetaCall);
    // A bounded number, since init could be made to talk for ever.
    for (int round = 0; round < 64 && !m_finished; ++round) {
        auto message = m_init.tryReceive();
        if (message && !*message)
            return;
        if (!message || !handle(**message)) {
            m_initReadable.setEnabled(false);
            return kill();
        }
    }
}

Result<> Run::handle(wire::Message& message)
{
    if (message.kind == wire::Kind::SpawnFailed) {
        onSpawnFailed(TRY(message.as<wire::SpawnFailed>()));
    } else if (message.kind == wire::Kind::Exited) {
        const auto exited = TRY(message.as<wire::Exited>());
        onExited(exited.id, exited.status);
    } else if (message.kind == wire::Kind::SocketsMade && !m_socketAskers.empty()) {
        const int errnum = TRY(message.as<wire::SocketsMade>()).errnum;
        const auto done = std::move(m_socketAskers.front());
        m_socketAskers.pop_front();
        if (errnum != 0)
            done(fail(Error::system(errnum, "opening a port in the sandbox")));
        else if (!m_finished)
            done(std::move(message.fds));
    } else if (message.kind == wire::Kind::Stopped) {
        if (const auto found = m_commands.find(TRY(message.as<wire::Stopped>()).id);
            found != m_commands.end())
            found->second.session->noteStopped();
    } else {
        const auto found = m_commands.find(TRY(message.as<wire::Spawned>()).id);
        if (found == m_commands.end() || !found->second.onStart)
            return fail(Error::Code::Protocol, "init started something that nobody asked for");
        TRY(found->second.session->adopt(std::move(message.fds)));
        emit sessionStarted(*found->second.session, found->second.main);
        const SessionPtr started = found->second.session;
        std::exchange(found->second.onStart, {})(started);
        if (started->screen()) {
            connect(started.get(), &session::Session::rang, this, &Run::terminalsChanged);
            connect(started.get(), &session::Session::finished, this, &Run::terminalsChanged);
            emit terminalsChanged();
        }
    }
    return {};
}

void Run::onSpawnFailed(const wire::SpawnFailed& failure)
{
    const auto found = m_commands.find(failure.id);
    if (found == m_commands.end() || !found->second.onStart)
        return;
    const Command command = std::move(m_commands.extract(found).mapped());
    session::Exit exit = command.session->conclude(W_EXITCODE(api::cannotRunStatus, 0));
    if (command.main || exit.denials.empty() || failure.errnum != EPERM)
        return command.onStart(fail(spawnError(failure, command.program, command.folder)));
    // A denial is the command's outcome, which its caller can act on.
    exit.cause = ExitCause::Denied;
    exit.errorMessage = "the command was denied: " + exit.denials.back().reason;
    command.onStart(command.session);
    noteCommandEnding();
    command.session->finish(std::move(exit));
}

void Run::noteCommandEnding()
{
    m_limits->look();
    emit commandEnding();
}

void Run::onExited(std::uint32_t id, int status)
{
    noteCommandEnding();
    const auto found = m_commands.find(id);
    if (found == m_commands.end())
        return;
    if (found->second.onStart)
        return m_commands.extract(found).mapped().onStart(fail(endedEarly()));
    // It stays listed while its last output is passed on, so that it is finished even if that throws.
    const session::Exit exit = found->second.session->conclude(status);
    const Command command = std::move(m_commands.extract(found).mapped());
    if (!command.main) {
        command.session->finish(exit);
        m_lingering.push_back(command.session);
        std::erase_if(m_lingering, [](const SessionPtr& session) { return !session->hasOpenOutput(); });
        return;
    }
    forEachSession(
        [](session::Session& other) { other.blame(ExitCause::Stopped, "the sandbox's main command ended"); });
    if (!m_ending)
        m_ending = {exit.cause == ExitCause::Timeout ? EndReason::Timeout : EndReason::Exited};
    m_ending->main = command.session;
    m_ending->exit = exit;
    // Init says so only when it has no child left, so there is nothing to wait for.
    finish();
}

void Run::setSuspended(bool suspended)
{
    m_suspended = suspended;
    m_gate->setPaused(suspended);
    m_limits->holdClock(suspended);
    forEachSession([&](session::Session& session) { session.holdClock(suspended); });
}

void Run::setFrozen(bool frozen, loop::Done<> done)
{
    m_freezing.run(
        [frozen, hold = m_frozen, freezer = m_freezer]() -> Result<> {
            *hold = frozen ? TRY(freezer->hold()) : nullptr;
            return {};
        },
        std::move(done));
}

void Run::abort(const Error& cause)
{
    if (!m_ending)
        m_ending = {EndReason::Interrupted};
    if (!m_ending->failure)
        m_ending->failure = cause;
    m_initReadable.setEnabled(false);
    m_initWritable.setEnabled(false);
    kill();
    forEachSession([&](session::Session& session) {
        session.blame(ExitCause::Lost, cause.message() + ", and ended the sandbox; its workspace is kept");
    });
}

void Run::stop(EndReason reason, const std::string& message)
{
    if (m_ending)
        return;
    m_ending = {reason};
    const ExitCause cause = reason == EndReason::Timeout    ? ExitCause::Timeout
                            : reason == EndReason::DiskFull ? ExitCause::DiskFull
                                                            : ExitCause::Stopped;
    forEachSession([&](session::Session& session) { session.blame(cause, message); });
    if (m_gate)
        m_gate->setPaused(true);
    if (m_suspended || m_freezer->isHeld())
        return kill();
    m_init.post(wire::Terminate{});
    flushToInit();
    QTimer::singleShot(stopGrace, this, [this] { kill(); });
}

void Run::kill()
{
    if (m_finished)
        return;
    m_freezer->end();
    m_instance.kill();
}

// From here on nothing may keep the run from ending, so each step that calls out has its own boundary.
void Run::finish()
{
    if (m_helperGone.isEnabled()) {
        // What init said last may not have been read yet.
        m_helperGone.setEnabled(false);
        loop::runFor(this, [this] { readFromInit(); });
    }
    kill();
    if (m_finished.exchange(true))
        return;
    if (!m_commands.empty())
        loop::runFor(this, [this] { noteCommandEnding(); });
    m_initReadable = {};
    m_initWritable = {};
    m_helperGone = {};
    if (!m_ending)
        m_ending = {EndReason::Interrupted};
    // The watcher may be rebuilding a large folder, which has to finish, but not on the main loop.
    m_services.workers.run([watcher = m_watcher.get()] { watcher->stop(); },
                           [this](const Result<>&) { conclude(); });
}

void Run::conclude()
{
    m_gate->close();
    const auto commands = std::exchange(m_commands, {});
    for (const auto& entry : commands)
        loop::runFor(this, [&] { concludeLost(entry.second); });
    for (const auto& done : std::exchange(m_preparing, {}))
        loop::runFor(this, [&] { done(fail(endedEarly())); });
    loop::runFor(this, [this] { emit ended(); });
    std::exchange(m_setup.onEnded, {})(Ending(*m_ending));
}

void Run::concludeLost(const Command& command)
{
    if (command.onStart)
        return command.onStart(fail(endedEarly()));
    const std::string message = "the sandbox ended unexpectedly; its workspace is kept";
    command.session->blame(ExitCause::Lost, message);
    const auto exit =
        sys::catching([&] {
            return command.session->conclude(SIGKILL);
        }).value_or(session::Exit{.code = 128 + SIGKILL, .cause = ExitCause::Lost, .errorMessage = message});
    if (!command.main)
        return command.session->finish(exit);
    m_ending->main = command.session;
    m_ending->exit = exit;
}

} // namespace paddock::supervisor
