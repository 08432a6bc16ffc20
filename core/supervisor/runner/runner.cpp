#include "core/supervisor/runner/runner.h"

#include "core/base/sys/exceptions.h"
#include "core/base/sys/files.h"
#include "core/base/sys/process.h"
#include "core/base/text/proc.h"
#include "core/base/text/words.h"
#include "core/isolation/watcher/rename_fix.h"

#include <csignal>
#include <poll.h>

namespace paddock::runner {
namespace {

using namespace std::chrono_literals;
using api::EndReason;
using session::ExitCause;

constexpr auto stopGrace = 1000ms;
/// Longer than this, and a start goes on without knowing how much was on disk before it.
constexpr auto diskBudget = 10ms;

} // namespace

Runner::Runner(wire::Channel keeper, Handed handed)
    : m_handed(std::move(handed)), m_loop([this](const Error& cause) { abort(cause); }),
      m_keeper(std::move(keeper)),
      m_keeperReadable(m_loop, m_keeper.channel().fd(), POLLIN, [this] { readKeeper(); }),
      m_uplink(m_loop, {.order = std::bind_front(&Runner::obey, this),
                        .detached = [this] { onDaemonGone(); },
                        .room = [this] { m_commands.forEach(&Command::updateWatches); }}),
      m_commands(m_loop, m_uplink, take(Start::InitChannel),
                 {.onOutput =
                      [this] {
                          if (m_monitor)
                              m_monitor->noteActivity();
                      },
                  .beforeEnd =
                      [this] {
                          m_monitor->look();
                          deliverAlerts();
                      },
                  .mainEnded =
                      [this](const session::Exit& exit) {
                          m_commands.forEach([](Command& other) {
                              other.blame(ExitCause::Stopped, "the sandbox's main command ended");
                          });
                          if (!m_ending)
                              m_ending = {exit.cause == ExitCause::Timeout ? EndReason::Timeout
                                                                           : EndReason::Exited};
                          finish();
                      },
                  .broken = [this] { kill(); }}),
      m_agentLog(take(Start::AgentEvents), m_commands),
      m_holds(m_loop, std::make_shared<limits::Freezer>(m_handed.cgroup.openFreezer(),
                                                        sys::duplicate(peek(Fd::Proc)).value())),
      m_initGone(m_loop, peek(Fd::Init), POLLIN, [this] { finish(); }), m_grace(m_loop, [this] { kill(); }),
      m_deadlineTimer(m_loop, [this] { awaitDeadline(); })
{}

Result<> Runner::begin()
{
    TRY(m_renames.share(take(Start::RenameMutex).get()));
    startMonitor();
    TRY(startWatcher());
    const Parts parts{m_loop, m_uplink, m_commands, m_agentLog, *m_watcher};
    m_commandRules = std::make_unique<CommandRules>(parts);
    m_network = std::make_unique<Network>(parts, m_keeper);
    m_ports = std::make_unique<Ports>(parts, *m_network, m_keeper);
    m_ask = std::make_unique<AskService>(parts, take(Start::AskListener));
    return {};
}

void Runner::startMonitor()
{
    limits::DiskMeter disk(std::move(m_handed.disk));
    const auto atStart = disk.measureWithin(diskBudget);
    m_monitor = std::make_unique<limits::Monitor>(
        limits::Monitor::Setup{.limits = m_handed.limits,
                               .group = &m_handed.cgroup,
                               .root = peek(Fd::Root),
                               .proc = peek(Fd::Proc),
                               .disk = std::move(disk),
                               .diskAtStart = atStart,
                               .onAlert = [this] { m_loop.post([this] { deliverAlerts(); }); },
                               .onFailure = [this](const Error& cause) { postFailure(cause); }});
}

Result<> Runner::startWatcher()
{
    watch::Observer observer{.exec =
                                 [this](watch::ExecEvent event, std::int64_t time) {
                                     m_uplink.report(std::move(event), time);
                                     m_monitor->noteActivity();
                                 },
                             .exit = [this](watch::ExitEvent event) { m_uplink.report(std::move(event)); },
                             .waitForRoom = [this] { return m_uplink.spool().waitForRoom(10s); },
                             // If that fails, the rename gets the kernel's own answer.
                             .beforeFolderRename =
                                 [this](int root, const std::string& path) {
                                     const std::scoped_lock lock(m_renames);
                                     ignore(rename_fix::makeRenamable(root, path));
                                 },
                             .failed = [this](const Error& cause) { postFailure(cause); }};
    auto root = TRY(sys::duplicate(peek(Fd::Root)));
    auto proc = TRY(sys::duplicate(peek(Fd::Proc)));
    m_watcher =
        TRY(watch::Watcher::start(take(Fd::Seccomp), std::move(root), std::move(proc), std::move(observer)));
    return {};
}

void Runner::serve(wire::Channel daemon)
{
    m_uplink.attach(std::move(daemon));
    m_keeperReadable.setEnabled(true);
    m_initGone.setEnabled(true);
    m_loop.run();
}

void Runner::readKeeper()
{
    auto received = m_keeper.channel().tryReceive();
    if (!received) {
        m_keeperReadable.setEnabled(false);
        abort({Error::Code::System, "paddock-keeper was killed"});
        if (!m_uplink.hasDaemon())
            m_loop.quit();
    } else if (*received) {
        m_uplink.attachAgain({std::move((*received)->fds.at(0)), orderLimit}, [this] {
            Presence presence = m_commands.describe();
            presence.suspended = m_suspended;
            return presence;
        });
        if (m_ending)
            m_uplink.send(Ending{});
    }
}

void Runner::onDaemonGone()
{
    if (!m_keeperReadable.isEnabled())
        return m_loop.quit();
    m_commands.forgetDaemon();
    m_holds.releaseAll(Holds::Reason::Files);
    awaitDeadline();
}

void Runner::awaitDeadline()
{
    if (m_deadline == 0 || m_ending)
        return;
    // In steps, since the timer does not count the time that the machine sleeps.
    if (const std::chrono::milliseconds left(m_deadline - text::nowMs()); left > 0ms)
        return m_deadlineTimer.start(std::min(left, 1000ms));
    m_overdue = true;
    applyPause();
    m_holds.set({Holds::Reason::Deadline, 0}, true, [this](const Result<>& frozen) {
        if (!frozen)
            abort(frozen.error());
    });
}

void Runner::applyPause()
{
    if (m_ending)
        return;
    const bool paused = m_suspended || m_overdue;
    m_network->setPaused(paused);
    m_monitor->holdClock(paused);
    m_commands.forEach([&](Command& command) { command.holdClock(paused); });
}

void Runner::restrict(const limits::Limits& limits)
{
    // The runner's threads and the helper are in the sandbox's user namespace, and so count against its
    // limit.
    const auto threads = text::statusNumbers(sys::readFile("/proc/self/status").value_or(""), "Threads");
    m_commands.tellInit(limits::fallbacksFor(limits, m_handed.cgroup, threads.at(0) + 1));
}

void Runner::deliverAlerts()
{
    using limits::Kind;
    if (!m_monitor)
        return;
    for (const auto& alert : m_monitor->takeAlerts()) {
        m_uplink.report(alert);
        m_agentLog.noteAlert(alert);
        if (alert.hit && (alert.kind == Kind::Disk || alert.kind == Kind::Time)) {
            stop(alert.kind == Kind::Disk ? EndReason::DiskFull : EndReason::Timeout, alert.message);
            continue;
        }
        m_commands.tell(alert.message);
        if (alert.hit && alert.kind != Kind::Cpus)
            m_commands.forEach([&](Command& command) {
                command.suspect(alert.kind == Kind::Memory ? ExitCause::OutOfMemory
                                                           : ExitCause::TooManyProcesses,
                                alert.message);
            });
    }
}

void Runner::postFailure(const Error& cause)
{
    ignore(sys::catching([&] { m_loop.post([this, cause] { abort(cause); }); }));
}

void Runner::beginEnding(EndReason reason)
{
    m_ending = {reason};
    m_uplink.send(Ending{});
}

void Runner::stop(EndReason reason, const std::string& message)
{
    if (m_ending)
        return;
    beginEnding(reason);
    const ExitCause cause = reason == EndReason::Timeout    ? ExitCause::Timeout
                            : reason == EndReason::DiskFull ? ExitCause::DiskFull
                                                            : ExitCause::Stopped;
    m_commands.forEach([&](Command& command) { command.blame(cause, message); });
    if (m_hasGate)
        m_network->setPaused(true);
    if (m_suspended || m_holds.freezer().isHeld())
        return kill();
    m_commands.tellInit(wire::Terminate{});
    m_grace.start(stopGrace);
}

void Runner::abort(const Error& cause)
{
    if (m_finished)
        return;
    m_commands.stopReading();
    kill();
    if (!m_ending)
        beginEnding(EndReason::Interrupted);
    if (m_ending && !m_ending->failure)
        m_ending->failure = cause;
    m_commands.forEach([&](Command& command) {
        command.blame(ExitCause::Lost, cause.message() + ", and ended the sandbox; its workspace is kept");
    });
}

void Runner::kill()
{
    ignore(sys::signalPidFd(peek(Fd::Init), SIGKILL));
    m_holds.freezer().end();
}

// From here on nothing may keep the run from ending, so each step that can throw has its own guard.
void Runner::finish()
{
    if (m_initGone.isEnabled()) {
        // What init said last may not have been read yet.
        m_initGone.setEnabled(false);
        m_loop.guard([this] { m_commands.readFromInit(); });
    }
    kill();
    if (std::exchange(m_finished, true))
        return;
    if (!m_commands.empty())
        m_loop.guard([this] {
            m_monitor->look();
            deliverAlerts();
        });
    const RunEnded ending = m_ending.value_or(RunEnded{EndReason::Interrupted});
    m_ending = ending;
    m_commands.stopReading();
    m_uplink.spool().lift();
    m_ports->closeForwards();
    // The watcher may be rebuilding a large folder, which has to finish.
    m_watcher->stop();
    if (m_hasGate)
        m_network->gate().close();
    m_loop.runPosted();
    m_loop.guard([&] {
        m_commands.concludeAll(ending.failure.value_or(
            Error(Error::Code::State, "the sandbox ended before the command could start")));
    });
    m_uplink.report(ending);
    m_uplink.flush();
    m_monitor.reset();
}

} // namespace paddock::runner
