#pragma once

#include "core/isolation/backend/session.h"
#include "core/isolation/limits/freezer.h"
#include "core/isolation/namespaces/watcher.h"
#include "core/supervisor/sandboxes/run_limits.h"
#include "core/supervisor/sandboxes/services.h"

namespace paddock::secrets {
class RunSecrets;
}

namespace paddock::supervisor {

using api::EndReason;
using api::ExitCause;
using SessionPtr = std::shared_ptr<session::Session>;

/// How a run ended.
struct Ending {
    EndReason reason = EndReason::Exited;
    SessionPtr main; ///< Concluded but not finished, or null.
    session::Exit exit;
    std::optional<Error> failure; ///< The exception that ended it.
};

/// One sandbox from its start to its end: its init, watcher, gate, limits and commands. It lives on the main
/// loop. An exception on one of its threads, or in a callback of its own or of a child, ends it.
class Run : public QObject, public loop::Boundary {
    Q_OBJECT

public:
    struct Setup {
        std::shared_ptr<Recorder> recorder;
        sys::Caller caller;
        std::shared_ptr<secrets::RunSecrets> secrets;
        policy::NetworkRules rules; ///< Without the user's grants.
        gate::Options gate;
        std::function<void(int root, const std::string& path)> beforeFolderRename;
        /// Every process has gone, and all their events are recorded. It may destroy the run.
        std::function<void(const Ending&)> onEnded;
    };
    /// `instance` outlives it.
    Run(Services& services, boot::Instance& instance, Setup setup);
    ~Run() override;

    /// Lets init start, and opens the gate. After a failure it can only be destroyed.
    Result<> begin(RunLimits::Setup limits, policy::NetworkRules rulesWithGrants);

    /// Runs `work`, which may block, on a worker, and then `done`, to get a command ready. Commands keep
    /// their order. If the run ends first, `done` gets an error then.
    void prepare(std::move_only_function<Result<>()> work, loop::Done<> done);
    /// Fills in the id and the streams of `request`. `done` runs before any output is passed on.
    void spawn(wire::Spawn request, const session::Options& options, loop::Done<SessionPtr> done);
    /// Those that are being prepared count too.
    bool hasCommands() const { return !m_commands.empty() || !m_preparing.empty(); }
    SessionPtr findSession(const std::string& id) const;
    /// Calls `visit` for each command that is running.
    void forEachSession(const std::function<void(session::Session&)>& visit) const;
    struct Terminal {
        const session::Session* session;
        std::string program;
    };
    /// The running commands that have a terminal, oldest first.
    std::vector<Terminal> terminals() const;

    /// Says something to whoever started a command.
    void tell(const std::string& message) const;
    /// Adds an event to the file that the sandbox reads as $PADDOCK_EVENTS.
    void tellAgent(std::string_view kind, Json fields);
    /// Tells the agent, and the results of running commands.
    void noteDenial(const api::Denial& denial);

    /// Command lines from a process upwards, with secrets masked. Thread-safe.
    std::vector<std::string> ancestryOf(int pid) const;
    /// Thread-safe. Runs `task` on the main loop before any later end of a command is reported, unless the
    /// run has ended.
    void post(std::function<void()> task);
    /// Thread-safe: abort() from one of its threads.
    void postFailure(const Error& cause);
    /// See PerRun.
    void keep(std::shared_ptr<void> thing) { m_kept.push_back(std::move(thing)); }

    void restrict(const wire::Restrict& restriction);
    /// See wire::MakeSockets. They are made before any command that is spawned later starts. `done` is
    /// dropped if the run ends first.
    void makeSockets(std::uint16_t listenOn, loop::Done<std::vector<sys::UniqueFd>> done);

    struct Traffic {
        std::uint64_t sent = 0;
        std::uint64_t received = 0;
    };
    /// Of the connections that have ended. Thread-safe.
    Traffic closedTraffic() const { return {m_sent, m_received}; }
    /// The most that it is known to have carried, given a new count. A paused gate cannot be asked for one.
    Traffic countTraffic(Traffic measured);

    /// Halts the traffic and the time limits, and refuses new commands.
    void setSuspended(bool suspended);
    bool isSuspended() const { return m_suspended; }
    /// Halts its processes, or lets them go on. Calls take effect in order.
    void setFrozen(bool frozen, loop::Done<> done);
    const std::shared_ptr<limits::Freezer>& freezer() const { return m_freezer; }

    /// Cuts the traffic, asks every process to end, and kills what is left after a moment; what is frozen
    /// is killed at once. The commands' error gets `message`.
    void stop(EndReason reason = EndReason::Stopped, const std::string& message = "the sandbox was stopped");
    /// Kills it at once.
    void abort(const Error& cause) override;
    bool isEnding() const { return m_ending.has_value() || m_finished; }

    /// Who started it.
    const sys::Caller& caller() const { return m_setup.caller; }
    secrets::RunSecrets& secrets() const { return *m_setup.secrets; }
    /// For files that last as long as the run.
    const std::string& scratch() const { return m_instance.scratch(); }
    /// What the sandbox sees as /run/paddock, and cannot write to.
    std::string sharedFolder() const { return scratch() + "/shared"; }
    /// Closing the last descriptor of the root waits for the disk, so leave that to a worker.
    Result<sys::UniqueFd> openRoot() const;
    /// A folder in the sandbox's own /proc.
    Result<sys::UniqueFd> openInProc(const std::string& name) const;
    /// The helper's control socket.
    Result<sys::UniqueFd> openHelper() const;

    const policy::NetworkRules& ownRules() const { return m_setup.rules; }
    /// The gate is not told.
    void setOwnRules(policy::NetworkRules rules) { m_setup.rules = std::move(rules); }
    /// As of the start.
    const gate::Options& gateOptions() const { return m_setup.gate; }
    /// These are there from begin() for as long as the run is.
    gate::SandboxGate& gate() const { return *m_gate; }
    watch::Watcher& watcher() const { return *m_watcher; }
    RunLimits& limits() const { return *m_limits; }

signals:
    /// `ancestry` holds command lines, from the connecting program upwards.
    void held(const paddock::gate::ConnectEvent& event, const std::vector<std::string>& ancestry);
    void released(paddock::gate::Hold hold);
    /// Before any of its output.
    void sessionStarted(paddock::session::Session& session, bool main);
    /// A terminal has come or gone, or its bell rang.
    void terminalsChanged();
    /// A command has ended, and is about to be told why.
    void commandEnding();
    /// Every process has gone, and the last output of every command has been passed on.
    void ended();

private:
    struct Command {
        SessionPtr session;
        std::string program;
        std::string folder;
        bool main = false;
        loop::Done<SessionPtr> onStart; ///< Empty once it has run.
    };

    Result<> openGate(policy::NetworkRules rules);
    void onConnect(const gate::ConnectEvent& event);
    void flushToInit();
    void readFromInit();
    Result<> handle(wire::Message& message);
    void onSpawnFailed(const wire::SpawnFailed& failure);
    void onExited(std::uint32_t id, int status);
    void noteCommandEnding();
    Error endedEarly() const;
    void kill();
    void finish();
    void conclude();
    void concludeLost(const Command& command);

    Services& m_services;
    boot::Instance& m_instance;
    Setup m_setup;
    wire::Channel m_init;
    loop::FdWatch m_initReadable;
    loop::FdWatch m_initWritable;
    loop::FdWatch m_helperGone;
    loop::Strand m_preparations;
    std::deque<loop::Done<>> m_preparing;
    std::map<std::uint32_t, Command> m_commands;
    std::vector<SessionPtr> m_lingering; ///< Ended, but something that they started still writes.
    std::uint32_t m_lastId = 0;
    std::deque<loop::Done<std::vector<sys::UniqueFd>>> m_socketAskers;
    std::optional<Ending> m_ending;
    sys::UniqueFd m_agentEvents;
    std::size_t m_agentEventBytes = 0;
    std::atomic<std::uint64_t> m_sent = 0;
    std::atomic<std::uint64_t> m_received = 0;
    Traffic m_mostTraffic;
    std::atomic<bool> m_finished = false;
    bool m_suspended = false;
    std::shared_ptr<limits::Freezer> m_freezer;
    /// Not the sandbox's strand, where a long export would keep a suspension waiting.
    loop::Strand m_freezing;
    std::shared_ptr<limits::Freezer::Hold> m_frozen = std::make_shared<limits::Freezer::Hold>();
    std::vector<std::shared_ptr<void>> m_kept;
    // The threads of each of these call those above it.
    std::unique_ptr<RunLimits> m_limits;
    std::unique_ptr<watch::Watcher> m_watcher;
    std::unique_ptr<gate::SandboxGate> m_gate;
};

} // namespace paddock::supervisor
