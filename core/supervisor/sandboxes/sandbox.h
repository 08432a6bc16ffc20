#pragma once

#include "core/policy/model/merge.h"
#include "core/supervisor/sandboxes/files.h"
#include "core/supervisor/sandboxes/recorder.h"
#include "core/supervisor/sandboxes/stored_sandbox.h"

#include <QPointer>
#include <atomic>
#include <future>

namespace paddock::session {
class Session;
}

namespace paddock::supervisor {

class Registry;
class Run;
struct Ending;
struct RunNote;
class Sandbox;
using SandboxPtr = std::shared_ptr<Sandbox>;
using SessionPtr = std::shared_ptr<session::Session>;

/// While it is held, whoever waits for its sandbox to settle goes on waiting. Copies share one hold, which
/// ends with release(), or else with the last of them. It belongs to the main loop.
class SandboxLock {
public:
    enum class Purpose {
        Move, ///< A start, an end or a fork.
        Look, ///< A search for unexported work, during which the run may go on, be suspended, or end.
    };

    SandboxLock() = default;
    /// Those who waited run before this returns.
    void release() const;

private:
    friend class Sandbox;
    struct Hold;
    std::shared_ptr<Hold> m_hold;
};

/// The settings that a run begins with.
struct StartSettings {
    std::vector<policy::Settings> layers;
    std::shared_ptr<const policy::Policy> policy;
    std::shared_ptr<const agents::Routing> routing;
    limits::Limits limits;
    sys::Caller caller; ///< With the keys that the user keeps in their agent's settings.
};

/// Everything the daemon knows about one sandbox. It belongs to the main loop. Each operation stores and
/// announces what it changes, and Lifecycle moves it from state to state.
class Sandbox : public std::enable_shared_from_this<Sandbox> {
public:
    /// What clients see of it, and is not stored.
    struct Status {
        std::optional<workspace::Progress> progress;
        std::size_t waiting = 0;  ///< Requests.
        bool awaitsInput = false; ///< As its agent last reported, in the present run.
        std::optional<api::EndReason> endReason;
        std::uint64_t revision = 1; ///< Rises when its review may have changed.
        std::map<limits::Kind, limits::Alert> alerts;
    };

    Sandbox(Services& services, Registry& registry, StoredSandbox stored, Switches switches = {});
    ~Sandbox();

    const StoredSandbox& stored() const { return m_stored; }
    const Spec& spec() const { return m_stored.spec; }
    const std::string& id() const { return m_stored.id; }
    const std::string& name() const { return spec().name; }
    const std::string& project() const { return spec().project; }
    State state() const { return m_stored.state; }
    const Switches& switches() const { return m_switches; }
    const Status& status() const { return m_status; }
    bool isRemoved() const { return m_removed; }
    const std::shared_ptr<Recorder>& recorder() const { return m_recorder; }

    /// These are as of its last start by this daemon, and null or empty before.
    const std::shared_ptr<const policy::Policy>& policy() const { return m_policy; }
    const std::shared_ptr<const agents::Routing>& routing() const { return m_routing; }
    const std::vector<policy::Settings>& layersAtStart() const { return m_layersAtStart; }
    PolicyInputs policyInputs() const { return {spec(), m_switches, m_routing}; }

    /// Null unless it has processes.
    Run* run() const { return m_run.get(); }
    /// Also null once the run has begun to end.
    Run* liveRun() const;
    /// The main command's, until its last screen is in the database.
    const SessionPtr& mainSession() const { return m_mainSession; }

    // sandbox.cpp: what features change.

    /// Tells clients of a change that lies in its run.
    void announce() const;
    /// Unless it has that one already. Says whether it was new.
    bool addNotice(const std::string& notice);
    /// Drops those that start with `lead`, and adds one of `lead` and `rest` unless `rest` is empty.
    void replaceNotice(const std::string& lead, const std::string& rest);
    /// Its files or snapshots have changed. Without a count, the last one stands.
    void noteFilesChanged(std::optional<std::size_t> changes = {});
    /// Only what its review says of other sandboxes has changed.
    void noteNeighbourChanged();
    void noteExport();
    /// `repository` is a path from the project, and `branch` is empty for the checkout.
    void setDestination(const std::string& repository, const std::string& branch);
    void setPullRequest(const std::optional<api::PullRequestStatus>& status);
    void noteRevealed(const std::vector<std::string>& paths);
    void noteWaiting(std::size_t requests);
    void noteAlert(const limits::Alert& alert);
    /// An empty `conversation` leaves the last one.
    void noteAgentReport(bool awaitsInput, const std::string& conversation);
    /// The one that a start resumes. Empty for none.
    void setConversation(const std::string& conversation);
    void changeTask(const std::function<void(TaskStatus&)>& change);
    /// From now on it stays until the user removes it.
    void keepAlways();
    /// For its next start.
    void changeSpec(const std::function<void(Spec&)>& change);
    void leavePool(Keep keep);
    /// Also in a run, and tells its agent. `typed` is what the user wrote, which later starts get too.
    void setLimits(const limits::Limits& limits, const std::map<std::string, std::string>& typed,
                   const loop::Done<>& done);
    void setPolicy(std::shared_ptr<const policy::Policy> policy, Reach reach);
    void noteSuspended(bool suspended);
    void forgetMainSession(const SessionPtr& session);
    /// Asks a start that is under way to give up.
    void cancelStart() { *m_cancelled = true; }
    /// For workers to look at.
    std::shared_ptr<const std::atomic<bool>> cancelled() const { return m_cancelled; }

    // sandbox_moves.cpp: the lock, and what its holder does.

    /// Nobody holds a lock, and no run is ending.
    bool isSettled() const;
    bool isMoving() const { return m_moves > 0; }
    /// Runs `then` now, or in its turn once it has settled.
    void whenSettled(std::function<void()> then);
    void whenLocked(SandboxLock::Purpose purpose, std::function<void(const SandboxLock&)> then);
    /// Releases the lock, and runs `first` before any other who waits.
    void unlockThen(const SandboxLock& lock, std::function<void()> first);

    void beginStart(const SandboxLock& lock, bool cancelled);
    void takeSettings(const SandboxLock& lock, const StartSettings& settings);
    void noteProgress(const std::optional<workspace::Progress>& progress);
    struct NewRun {
        std::unique_ptr<backend::Backend> backend;
        std::unique_ptr<Run> run; ///< Of that back end.
        Reach reach;
        std::vector<std::string> notices;
        std::vector<workspace::HiddenFile> hidden;
    };
    void takeRun(const SandboxLock& lock, NewRun begun);
    /// `main` is null if it is idle.
    void finishStart(const SandboxLock& lock, const SessionPtr& main);
    /// Drops a run that has not begun, and goes back to the state before beginStart().
    void abandonStart(const SandboxLock& lock);
    /// Destroys a run that has ended, and locks without waiting, since an end cannot be put off.
    SandboxLock dropRun();
    void noteEnding(const SandboxLock& lock, api::EndReason reason, std::optional<int> exitCode);
    void finishEnd(const SandboxLock& lock, std::size_t changes, bool kept);
    void beginFork(const SandboxLock& /*lock*/) const { save(); }
    void finishFork(const SandboxLock& lock, const Sandbox& source, const std::string& point,
                    std::size_t changes);

    // sandbox_adoption.cpp: a run that outlives the daemon.

    /// From now on its run goes on if the daemon dies, unless that is of no use without the daemon.
    void outlastDaemon();
    bool outlastsDaemon() const { return m_outlasts; }
    /// Tells the next daemon what this one knows of the run. Call it when policy, rules or secrets have
    /// changed.
    void rememberRun() const;
    /// Takes what the last daemon left. If it had stored the run's end, that only has to be cleared away.
    void takeSurvivor(std::unique_ptr<backend::Backend> survivor);
    /// Between takeSurvivor() and adoptRun().
    bool hasSurvivor() const { return m_backend && !m_run; }
    void adoptRun(std::function<void(const Ending&)> onEnded);
    /// For a daemon that is ending. The sandbox goes on.
    void leaveRunning();

    // sandbox_files.cpp: work on its files, which runs in order on its strand.

    /// Runs `work(Files&)`, then `done` with its Result on the main loop. Edits that wait in a copy that the
    /// user's editor has are brought over first.
    template <typename Work, typename Then>
    void withFiles(Work work, Then done)
    {
        queueAfterEdits(fileTask(std::move(work), std::move(done)));
    }

    /// The same with `work(review::Review&)`, which returns a Result.
    template <typename Work, typename Then>
    void withReview(Work work, Then done)
    {
        withReviewOf({}, std::move(work), std::move(done));
    }

    /// The same with the review of one piece of its git work, or for an empty id with its own.
    template <typename Work, typename Then>
    void withReviewOf(std::string piece, Work work, Then done)
    {
        using Outcome = std::invoke_result_t<Work, review::Review&>;
        withFiles(
            [piece = std::move(piece), work = std::move(work)](Files& opened) mutable -> Outcome {
                auto& review = *TRY(opened.review());
                return piece.empty() ? work(review) : work(*TRY(opened.gitWork.reviewOf(review, piece)));
            },
            std::move(done));
    }

    /// For a reader that opens the workspace by itself: runs `then` once those edits are there.
    void afterEdits(std::function<void()> then);

    /// withFiles() without those edits, for a move and for housekeeping: not for what the user asks about.
    template <typename Work, typename Then>
    void withFilesAsTheyAre(Work work, Then done)
    {
        m_strand.start(fileTask(std::move(work), std::move(done)));
    }
    void withFilesAsTheyAre(std::move_only_function<void(Files&)> work);
    /// Runs `then` on the main loop, after the work that is queued now.
    void afterFileWork(std::function<void()> then);

    bool hasEditorCopy() const { return m_hasEditorCopy; }
    void setHasEditorCopy(bool has) { m_hasEditorCopy = has; }

    /// For work that is queued at once, while no start is under way. It opens the project's folder as the run
    /// has it mounted, or waits until it is not mounted and gives no descriptor. Call it once.
    std::move_only_function<Result<sys::UniqueFd>()> mountOpener() const;
    /// For the same work, which calls it to have the files stand still for as long as it holds the result.
    std::function<Result<std::shared_ptr<void>>()> pauser() const;
    /// Ready once the last run's overlay is unmounted. Workers wait for it.
    const std::shared_future<void>& unmounted() const { return m_unmounted; }
    /// See Files::rebuilding.
    std::shared_ptr<sys::ProcessMutex> renameMutex() const { return {m_files, &m_files->rebuilding}; }

private:
    friend class Registry;
    friend class SandboxLock;

    template <typename Work, typename Then>
    loop::Task fileTask(Work work, Then done)
    {
        return m_services.workers.bridge(
            [files = m_files, work = std::move(work)]() mutable {
                const Files::ReopenOnException guard(*files);
                return work(*files);
            },
            std::move(done));
    }
    void queueAfterEdits(loop::Task task);
    void carryEdits();

    void save() const;
    database::SandboxRow rowToStore() const;
    void maskCommands();
    SandboxLock lockNow(SandboxLock::Purpose purpose);
    void wakeWaiters();
    void releaseRun();
    void followRun();

    Services& m_services;
    QPointer<QObject> m_registry;
    StoredSandbox m_stored;
    Switches m_switches;
    Status m_status;
    std::shared_ptr<const policy::Policy> m_policy;
    std::shared_ptr<const agents::Routing> m_routing;
    std::vector<policy::Settings> m_layersAtStart;
    std::shared_ptr<Recorder> m_recorder;
    /// The command may still hold a secret that the recorder has yet to learn, so it is not stored.
    bool m_commandIsUnmasked = false;
    bool m_removed = false;

    loop::Strand m_strand;
    std::shared_ptr<Files> m_files;
    bool m_hasEditorCopy = false;
    std::shared_future<void> m_unmounted;

    std::unique_ptr<backend::Backend> m_backend; ///< Outlives the run.
    std::shared_ptr<RunNote> m_survivor;
    bool m_outlasts = false;
    std::unique_ptr<Run> m_run;
    SessionPtr m_mainSession;

    int m_moves = 0;
    int m_looks = 0;
    std::vector<std::function<void()>> m_waiters;
    State m_stateBeforeStart = State::Stopped;
    std::shared_ptr<std::atomic<bool>> m_cancelled = std::make_shared<std::atomic<bool>>();
};

} // namespace paddock::supervisor
