#pragma once

#include "core/base/loop/boundary.h"
#include "core/supervisor/sandboxes/recorder.h"
#include "core/supervisor/sandboxes/run_questions.h"
#include "core/supervisor/sandboxes/services.h"
#include "core/supervisor/sandboxes/session.h"

#include <atomic>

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
    std::optional<Error> failure; ///< The exception or the death that ended it.
};

/// One sandbox from its start, or its adoption, to its end, as the daemon sees it. Its runner does the work.
/// It lives on the main loop. An exception in a callback of its own or of a child ends it.
class Run : public QObject, public loop::Boundary {
    Q_OBJECT

public:
    struct Setup {
        std::string sandbox; ///< Its id.
        std::string id = sys::randomHex(8);
        bool adopted = false;
        std::shared_ptr<Recorder> recorder;
        sys::Caller caller;
        std::shared_ptr<secrets::RunSecrets> secrets;
        policy::NetworkRules rules; ///< Without the user's grants.
        /// Every process has gone, and all their events are with the recorder. It may destroy the run.
        std::function<void(const Ending&)> onEnded;
    };
    /// `backend` outlives it.
    Run(Services& services, backend::Backend& backend, Setup setup);
    ~Run() override;

    const std::string& id() const { return m_setup.id; }
    /// It began under an earlier daemon, so features take up what that one left in notes().
    bool isAdopted() const { return m_setup.adopted; }
    /// For the verbs that need nothing else of the run; see core/supervisor/protocol/orders.h.
    backend::RunnerLink& runner() const { return *m_runner; }
    RunQuestions& questions() const { return *m_questions; }
    backend::Backend& backend() const { return m_backend; }
    backend::Keeper& notes() const { return *m_backend.notes(); }

    // run_commands.cpp

    /// Runs `work`, which may block, on a worker, and then `done`, to get a command ready. Commands keep
    /// their order. If the run ends first, `done` gets an error then.
    void prepare(std::move_only_function<Result<>()> work, loop::Done<> done);
    /// Fills in the id of `request`. `done` runs before any output is passed on.
    void spawn(wire::Spawn request, const session::Options& options, loop::Done<SessionPtr> done);
    /// Those that are being prepared count too.
    bool hasCommands() const { return !m_commands.empty() || !m_preparing.empty(); }
    SessionPtr findSession(const std::string& id) const;
    /// The commands that have started, oldest first.
    std::vector<SessionPtr> sessions() const;
    /// Says something to whoever started a command.
    void tell(const std::string& message) const;

    // run.cpp

    /// Adds an event to the file that the sandbox reads as $PADDOCK_EVENTS.
    void tellAgent(std::string_view kind, Json fields) const;
    /// Tells the agent, and the results of running commands.
    void noteDenial(const api::Denial& denial) const { m_runner->send(runner::NoteDenial{denial}); }
    /// See PerRun.
    void keep(std::shared_ptr<void> thing) { m_kept.push_back(std::move(thing)); }

    /// Whether it showed no sign of life when it was last asked, and has reported nothing since.
    bool isDormant() const { return m_dormant; }
    void askDormancy();

    /// Halts its processes, traffic and time limits, and refuses new commands. Calls take effect in order.
    void setSuspended(bool suspended, loop::Done<> done);
    bool isSuspended() const { return m_suspended; }
    /// For a worker, which calls it to have the processes stand still for as long as it holds the result.
    std::function<Result<std::shared_ptr<void>>()> freezer();

    /// Cuts the traffic, asks every process to end, and kills what is left after a moment; what is frozen
    /// is killed at once. The commands' error gets `message`.
    void stop(EndReason reason = EndReason::Stopped, const std::string& message = "the sandbox was stopped");
    /// Kills it at once.
    void abort(const Error& cause) override;
    bool isEnding() const { return m_ending.has_value(); }
    /// Leaves the sandbox running for the next daemon. Afterwards this can only be destroyed.
    void release();
    bool isReleased() const { return *m_state == State::Released; }

    /// Who started it.
    const sys::Caller& caller() const { return m_setup.caller; }
    secrets::RunSecrets& secrets() const { return *m_setup.secrets; }
    const policy::NetworkRules& ownRules() const { return m_setup.rules; }
    /// The gate is not told.
    void setOwnRules(policy::NetworkRules rules) { m_setup.rules = std::move(rules); }

signals:
    /// The runner of an adopted run has said what runs, and sessionStarted() has come for each command.
    void present();
    /// Before any of its output.
    void sessionStarted(const paddock::supervisor::SessionPtr& session);
    /// A terminal has come or gone, or its bell rang.
    void terminalsChanged();
    /// A command has ended, and is about to be told why.
    void commandEnding();
    void alerted(const paddock::limits::Alert& alert);
    /// Hold the receipt until it is stored. The next daemon may get it again all the same.
    void tokensUsed(const paddock::runner::TokensUsed& use, const paddock::backend::Receipt& receipt);
    void secretUsed(const paddock::runner::SecretUsed& use);
    /// Record it with `source`, unless the last daemon has done so.
    void hookReported(const paddock::runner::HookReport& report, const paddock::database::Source& source,
                      bool recorded);
    void visited(std::uint16_t hostPort);
    /// Every process has gone, and the last output of every command has been passed on.
    void ended();

private:
    enum class State { Running, Finished, Released };
    struct Command {
        SessionPtr session;
        bool hasStarted = false;
    };

    // run_messages.cpp
    friend class RunMessages;
    Result<> handle(runner::Message& message, const backend::Receipt& receipt);

    // run_commands.cpp
    void begin(Command& command);
    Result<> adoptCommands(const runner::Presence& presence);
    void endCommand(runner::CommandEnded ended, const backend::Receipt& receipt);
    void concludeLost(const Command& command);
    Error endedEarly() const;

    // run.cpp
    void beginEnding(EndReason reason);
    void awaitRunner(int reprieves);
    void onLost(const Error& cause);
    void finish();
    void conclude();

    Services& m_services;
    backend::Backend& m_backend;
    Setup m_setup;
    std::shared_ptr<backend::RunnerLink> m_runner;
    std::shared_ptr<RunQuestions> m_questions;
    loop::Strand m_preparations;
    std::deque<loop::Done<>> m_preparing;
    std::map<std::uint32_t, Command> m_commands;
    std::uint32_t m_lastId = 0;
    std::uint64_t m_lastHold = 0;
    std::uint64_t m_recordedReport = 0; ///< The last that an earlier daemon wrote.
    std::uint64_t m_spooledReport = 0;  ///< The last that is older than this daemon.
    std::optional<Ending> m_ending;
    /// What the commands are told if the runner cannot tell them.
    std::optional<std::pair<ExitCause, std::string>> m_blame;
    std::vector<backend::Receipt>
        m_lastReports; ///< A daemon that takes over before the end is stored needs them.
    std::shared_ptr<std::atomic<State>> m_state = std::make_shared<std::atomic<State>>(State::Running);
    bool m_awaitsPresence = false;
    bool m_suspended = false;
    bool m_dormant = false;
    bool m_asksDormancy = false;
    std::vector<std::shared_ptr<void>> m_kept;
};

} // namespace paddock::supervisor
