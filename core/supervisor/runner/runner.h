#pragma once

#include "core/base/sys/process_mutex.h"
#include "core/isolation/limits/monitor.h"
#include "core/supervisor/runner/ask_service.h"
#include "core/supervisor/runner/command_rules.h"
#include "core/supervisor/runner/holds.h"
#include "core/supervisor/runner/ports.h"

namespace paddock::runner {

/// All that a runner has of the machine.
struct Handed {
    limits::Limits limits;
    Fds fds; ///< See Start::Fd.
    cgroup::Cgroup cgroup;
    limits::DiskMeter::Folders disk;
};

/// One sandbox from its start to its end. An exception on any of its threads ends the sandbox, in good order.
class Runner {
public:
    Runner(wire::Channel keeper, Handed handed);

    /// Lets init start. After a failure the process must end.
    Result<> begin();
    /// Returns when it has neither keeper nor daemon. The run's end alone is no reason, since a daemon has
    /// yet to record it.
    void serve(wire::Channel daemon);

private:
    using Fd = wire::Started::Fd;

    // runner.cpp: its life.
    Result<> startWatcher();
    void startMonitor();
    void readKeeper();
    void onDaemonGone();
    void awaitDeadline();
    void applyPause();
    void restrict(const limits::Limits& limits);
    void deliverAlerts();
    void postFailure(const Error& cause);
    void beginEnding(api::EndReason reason);
    void stop(api::EndReason reason, const std::string& message);
    void abort(const Error& cause);
    void kill();
    void finish();
    int peek(std::size_t which) const { return m_handed.fds.at(which).get(); }
    sys::UniqueFd take(std::size_t which) { return std::move(m_handed.fds.at(which)); }

    // obeying.cpp: what it does for each order.
    friend class Obeying;
    void obey(Order& order, const Call& call, Fds fds);

    Handed m_handed;
    Loop m_loop;
    KeeperLink m_keeper;
    Watch m_keeperReadable;
    Uplink m_uplink;
    Commands m_commands;
    AgentLog m_agentLog;
    Holds m_holds;
    Watch m_initGone;
    Timer m_grace;
    Timer m_deadlineTimer;
    sys::ProcessMutex m_renames;
    std::unique_ptr<limits::Monitor> m_monitor;
    std::unique_ptr<watch::Watcher> m_watcher;
    /// These are there from begin() on.
    std::unique_ptr<CommandRules> m_commandRules;
    std::unique_ptr<Network> m_network;
    std::unique_ptr<Ports> m_ports;
    std::unique_ptr<AskService> m_ask;
    std::optional<RunEnded> m_ending;
    std::int64_t m_deadline = 0;
    bool m_hasGate = false;
    bool m_suspended = false;
    bool m_overdue = false;
    bool m_finished = false;
};

} // namespace paddock::runner
