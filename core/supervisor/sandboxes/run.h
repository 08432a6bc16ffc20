#pragma once

#include "core/isolation/backend/session.h"
#include "core/isolation/limits/freezer.h"
#include "core/isolation/namespaces/instance.h"
#include "core/isolation/namespaces/watcher.h"
#include "core/supervisor/sandboxes/recorder.h"
#include "core/supervisor/sandboxes/services.h"

namespace paddock::supervisor {

using SessionPtr = std::shared_ptr<session::Session>;

/// How a run ended.
struct Ending {
    std::string reason; ///< As in the `stop` event.
    SessionPtr main;    ///< Concluded but not finished, or null.
    session::Exit exit;
};

/// One sandbox from its start to its end: its init, watcher, gate and commands. It lives on the main loop.
class Run : public QObject {
    Q_OBJECT

public:
    struct Setup {
        std::unique_ptr<boot::Instance> instance;
        std::shared_ptr<Recorder> recorder;
        policy::NetworkRules rules; ///< Without the user's grants.
        gate::Options gate;
        std::function<void(int root, const std::string& path)> beforeFolderRename;
    };
    Run(Services& services, Setup setup);
    ~Run() override;

    /// Lets init start, and opens the gate.
    Result<> begin(policy::NetworkRules rulesWithGrants);

    /// Fills in the id and the streams of `request`. `done` runs before any output is passed on.
    void spawn(wire::Spawn request, const session::Options& options, loop::Done<SessionPtr> done);
    bool hasCommands() const { return !m_commands.empty(); }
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

    /// Command lines from a process upwards, with secrets masked. Thread-safe.
    std::vector<std::string> ancestryOf(int pid) const;

    /// Adds an event to the file that the sandbox reads as $PADDOCK_EVENTS.
    void tellAgent(std::string_view kind, Json fields);
    void restrict(const wire::Restrict& restriction);
    /// See wire::MakeSockets. They are made before any command that is spawned later starts. `done` is
    /// dropped if the run ends first.
    void makeSockets(std::uint16_t listenOn, loop::Done<std::vector<sys::UniqueFd>> done);
    /// Set it before begin(). It is called on the watcher's thread.
    void onProgramStart(std::function<void()> callback) { m_onProgramStart = std::move(callback); }
    /// Of the connections that have ended.
    std::uint64_t bytesSent() const { return m_sent; }
    std::uint64_t bytesReceived() const { return m_received; }

    const std::shared_ptr<limits::Freezer>& freezer() const { return m_freezer; }
    loop::Workers& workers() const { return m_services.workers; }
    /// Halts the traffic and the commands' timeouts, and refuses new commands. See suspension.h.
    void setSuspended(bool suspended);
    bool isSuspended() const { return m_suspended; }

    /// Cuts the traffic, asks every process to end, and kills what is left after a moment; what is frozen
    /// is killed at once. The commands' error gets `type` and `message`. ended() follows.
    void stop(const std::string& type = "stopped", const std::string& message = "the sandbox was stopped");
    bool isEnding() const { return m_ending.has_value(); }
    /// After ended(): what is left for a worker to destroy.
    std::unique_ptr<boot::Instance> takeInstance() { return std::move(m_setup.instance); }
    boot::Instance& instance() const { return *m_setup.instance; }

    const policy::NetworkRules& ownRules() const { return m_setup.rules; }
    /// The gate is not told.
    void setOwnRules(policy::NetworkRules rules) { m_setup.rules = std::move(rules); }
    /// As of the start.
    const gate::Options& gateOptions() const { return m_setup.gate; }
    gate::SandboxGate& gate() const { return *m_gate; }
    watch::Watcher& watcher() const { return *m_watcher; }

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
    /// The last output of every command has been passed on. ended() follows.
    void commandsConcluded();
    /// Every process has gone, and all their events are recorded.
    void ended(const paddock::supervisor::Ending& ending);
    /// From the destructor, whether or not the run has ended: its threads have gone, and instance() is next.
    void closing();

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
    void onMain(std::function<void()> task);
    void flushToInit();
    void readFromInit();
    Result<> handle(wire::Message& message);
    void onSpawnFailed(const wire::SpawnFailed& failure);
    void onExited(std::uint32_t id, int status);
    void kill();
    void finish();
    void conclude();

    Services& m_services;
    Setup m_setup;
    wire::Channel m_init;
    loop::FdWatch m_initReadable;
    loop::FdWatch m_initWritable;
    loop::FdWatch m_helperGone;
    std::map<std::uint32_t, Command> m_commands;
    std::vector<SessionPtr> m_lingering; ///< Ended, but something that they started still writes.
    std::uint32_t m_lastId = 0;
    std::deque<loop::Done<std::vector<sys::UniqueFd>>> m_socketAskers;
    std::optional<Ending> m_ending;
    std::function<void()> m_onProgramStart = [] {};
    sys::UniqueFd m_agentEvents;
    std::size_t m_agentEventBytes = 0;
    std::atomic<std::uint64_t> m_sent = 0;
    std::atomic<std::uint64_t> m_received = 0;
    std::atomic<bool> m_finished = false;
    bool m_suspended = false;
    std::shared_ptr<limits::Freezer> m_freezer;
    std::unique_ptr<watch::Watcher> m_watcher;
    std::unique_ptr<gate::SandboxGate> m_gate;
};

} // namespace paddock::supervisor
