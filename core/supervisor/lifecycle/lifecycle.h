#pragma once

#include "core/base/sys/cancellation.h"
#include "core/supervisor/approvals/approvals.h"
#include "core/supervisor/lifecycle/leftovers.h"
#include "core/supervisor/sandboxes/boot_job.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::supervisor {

struct Started {
    SandboxPtr sandbox;
    SessionPtr session; ///< Null for an idle sandbox.
};

/// Whether a sandbox was made to be thrown away, so that a removal does not set it aside.
bool isThrowAway(const Spec& spec);

struct Removal {
    bool force = false; ///< Even with unexported work.
    bool purge = false; ///< For good.
    /// Counts while it looks for work that would stop it.
    sys::Cancellation cancellation;
};

/// Moves sandboxes from state to state. Each sandbox makes one move at a time, and a request that arrives
/// during a move waits for it.
class Lifecycle : public QObject {
public:
    Lifecycle(Services& services, Registry& registry, Approvals& approvals);

    /// `request` is a result of completeRequest(). A failure leaves nothing behind. Returns the sandbox that
    /// is now starting, or null.
    SandboxPtr create(SandboxRequest request, const sys::Caller& caller, const session::Options& options,
                      const loop::Done<Started>& done);
    /// Runs the main command again.
    void start(const SandboxPtr& sandbox, const sys::Caller& caller, const session::Options& options,
               const loop::Done<Started>& done);
    /// Runs another command, in a sandbox that is started without its main command if need be.
    void exec(const SandboxPtr& sandbox, const sys::Caller& caller, const std::vector<std::string>& command,
              const session::Options& options, const loop::Done<Started>& done);
    /// Starts a sandbox with no command, unless it runs.
    /// If the caller will stop it again, it ends with the daemon, unless the user runs a command in it.
    enum class Waking { ToStay, Briefly };
    void wake(const SandboxPtr& sandbox, const sys::Caller& caller, const loop::Done<Started>& done,
              Waking waking = Waking::ToStay);
    void stop(const SandboxPtr& sandbox, const std::function<void()>& done);
    /// Sets it aside, unless it is purged, was made to be thrown away, or has changed nothing.
    void remove(const SandboxPtr& sandbox, const Removal& removal, const loop::Done<>& done);
    /// Stops every sandbox, and starts none from now on.
    void stopAll(const std::function<void()>& done);

    // adoption.cpp
    /// Takes over the runs that have outlived the last daemon, once every feature is in place. It holds
    /// `pending` until their runners have said what runs.
    void adoptAll(const loop::Token& pending);
    /// Stops the sandboxes that cannot go on without a daemon, waits for the others' work, and starts none
    /// from now on.
    void prepareRestart(const std::function<void()>& done);

    /// Null if no running or just ended command has that session.
    SessionPtr findSession(const std::string& id) const;

private:
    struct Launch {
        SandboxPtr sandbox;
        sys::Caller caller;
        std::vector<std::string> command; ///< The main one, or the first one's if `idle`.
        bool idle = false;
        bool fresh = false; ///< Its workspace has yet to be made, from `source`.
        session::Options options;
        loop::Done<Started> done;
        WorkspaceSource source;
        Waking waking = Waking::ToStay;
        SandboxLock lock;
        bool hasBegun = false; ///< Its run has.
    };
    using Job = std::shared_ptr<Launch>;

    // starting.cpp: the steps of a start, in order.
    void launch(Launch wanted);
    void readSettings(const Job& job, const SandboxLock& lock);
    Result<> boot(const Job& job, const StartSettings& settings);
    Result<> beginRun(const Job& job, Booted booted);
    void startMain(const Job& job);
    Result<> finishStart(const Job& job, const SessionPtr& session);
    void failStart(const Job& job, const Error& error);
    /// A callback that takes the next step, and fails the start if this step or that one does.
    template <typename T>
    loop::Done<T> nextStep(const Job& job, std::function<Result<>(T)> step);

    // lifecycle.cpp: ends and removals.
    void onEnded(const SandboxPtr& sandbox, const Ending& ending);
    void concludeEnd(const SandboxPtr& sandbox, const SandboxLock& lock, const Ending& ending,
                     const Leftovers& left);
    void dismiss(const SandboxPtr& sandbox, const Leftovers& left);
    void concludeRemoval(const SandboxPtr& sandbox, const Result<>& outcome, const loop::Done<>& done);
    void keepLastScreen(const SandboxPtr& sandbox);

    Services& m_services;
    Registry& m_registry;
    Approvals& m_approvals;
    std::vector<SessionPtr>
        m_adopted; ///< Even those that have ended, while their clients may still come back.
    bool m_closing = false;
};

} // namespace paddock::supervisor
