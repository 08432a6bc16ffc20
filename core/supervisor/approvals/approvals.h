#pragma once

#include "core/supervisor/approvals/request_kind.h"
#include "core/supervisor/sandboxes/registry.h"

#include <QTimer>

namespace paddock::supervisor {

/// The one queue, where requests of every kind meet the user's answers. An answer takes effect only once it
/// is on disk, and no answer means no. It belongs to the main loop.
class Approvals : public QObject {
    Q_OBJECT

public:
    using OnAnswer = std::function<void(const approvals::Answer&)>;

    Approvals(Services& services, Registry& registry);
    /// Reads the grants that outlast a daemon.
    Result<> load();

    /// Standing grants are applied on Registry::runBegan, so connect a feature's own handler before this.
    void addKind(RequestKind kind);
    const std::map<std::string, RequestKind>& kinds() const { return m_kinds; }

    /// Asks the user, unless a standing grant, --no-ask or a flood answers first. It records the request and
    /// the decision, and tells the agent of a denial. `onAnswer` runs exactly once unless the ticket is
    /// withdrawn: perhaps before this returns, and with By::Ended once the run's gate and watcher have gone.
    /// A yes comes after the kind's `apply`. A yes for once that finds nobody waiting serves the next asker.
    approvals::Ticket ask(const SandboxPtr& sandbox, approvals::Question question, OnAnswer onAnswer);
    /// The asker has gone. The request stays for a later yes.
    void withdraw(approvals::Ticket ticket);
    /// Tells the agent, and the results of running commands, of something that a rule denied without asking.
    static void noteDenial(const Sandbox& sandbox, const std::string& kind, const std::string& target,
                           const std::string& reason);

    const std::vector<approvals::Request>& requests() const { return m_queue.requests(); }
    const std::vector<approvals::Grant>& grants() const { return m_grants.all(); }
    /// The answers, yes and no, that stand for a sandbox, which need not be running.
    std::vector<approvals::Grant> grantsFor(const Sandbox& sandbox) const;
    /// The rules of a sandbox's run, with the grants that apply.
    policy::NetworkRules rulesFor(const Sandbox& sandbox) const;
    /// Who started the sandbox's run. Null if it has none.
    const sys::Caller* callerOf(const Sandbox& sandbox) const;
    /// How many requests were denied unseen because too many were waiting, since none last was.
    std::size_t overflowOf(const std::string& sandbox) const;

    /// Takes the requests of a sandbox's new run, until that ends.
    void attend(const SandboxPtr& sandbox);

    struct Answered {
        approvals::Request request;
        approvals::Grant decision;
    };
    void answer(const std::string& id, const approvals::Reply& reply, const loop::Done<Answered>& done);
    /// A standing decision of the user's with no request behind it. "run" needs a running sandbox.
    void grant(const SandboxPtr& sandbox, approvals::Question subject, const approvals::Reply& reply,
               const loop::Done<approvals::Grant>& done);
    void revoke(const std::string& id, const loop::Done<>& done);

signals:
    void requestsChanged();
    void grantsChanged();

private:
    /// A grant in one run: its text once `apply` is done, and until then those who wait for that.
    struct Application {
        std::optional<std::string> text;
        std::vector<loop::Done<std::string>> waiting;
    };
    struct Attended {
        sys::Caller caller;
        std::size_t overflow = 0;
        std::map<std::string, std::shared_ptr<Application>> applications; ///< By grant.
    };
    struct Asker {
        std::string sandbox;
        OnAnswer onAnswer;
    };

    // approvals.cpp: questions.
    void onHeld(const SandboxPtr& sandbox, const gate::ConnectEvent& event,
                const std::vector<std::string>& ancestry);
    void onEnded(const std::string& sandbox);
    void enqueue(const SandboxPtr& sandbox, approvals::Request candidate, approvals::Waiter waiter);
    void tell(const approvals::Request& request, const approvals::Answer& answer);
    void expire();
    void queueChanged();

    // desk_answers.cpp: decisions and grants.
    void carryOut(const approvals::Grant& decision, const loop::Done<>& done);
    void settle(const approvals::Request& request, const approvals::Grant& grant, approvals::Answer::By by,
                const loop::Done<>& done = {});
    void spread(const approvals::Grant& grant);
    void applyIn(const SandboxPtr& sandbox, const approvals::Grant& grant, loop::Done<std::string> done);
    void applyUnasked(const SandboxPtr& sandbox, const approvals::Grant& grant);
    bool covers(const approvals::Grant& grant, const approvals::Request& request) const;
    const approvals::Grant* findGrant(const approvals::Request& request) const;
    const RequestKind& kindOf(const std::string& name) const;
    void dropGrants(const std::function<bool(const approvals::Grant&)>& matches);
    void dropGrant(const std::string& id);
    void applyHostGrants();

    Services& m_services;
    Registry& m_registry;
    approvals::Queue m_queue;
    approvals::Grants m_grants;
    std::map<std::string, RequestKind> m_kinds;
    std::map<std::string, Attended> m_runs; ///< By sandbox.
    std::map<approvals::Ticket, Asker> m_askers;
    approvals::Ticket m_lastTicket = 0;
    QTimer m_clock;
};

} // namespace paddock::supervisor
