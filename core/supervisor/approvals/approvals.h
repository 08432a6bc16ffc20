#pragma once

#include "core/supervisor/approvals/request_kind.h"
#include "core/supervisor/sandboxes/registry.h"

#include <QTimer>

namespace paddock::supervisor {

/// How an asker differs from the usual one.
struct AskerTraits {
    /// If empty, what RequestKind::asksAhead says.
    std::function<approvals::GrantUse(const approvals::Grant&)> use;
    bool reportsDenial = false; ///< It tells the agent by itself.
};

/// How long a start or a revocation waits for a kind, which may be stuck on a file system or a keyring.
constexpr std::chrono::seconds grantPatience{2};

/// The one queue, where requests of every kind meet the user's answers. An answer takes effect only once it
/// is on disk, and no answer means no. It belongs to the main loop.
class Approvals : public QObject {
    Q_OBJECT

public:
    using OnAnswer = std::function<void(const approvals::Answer&)>;

    Approvals(Services& services, Registry& registry);
    /// Reads the grants that outlast a daemon.
    Result<> load();

    void addKind(RequestKind kind);
    const std::map<api::RequestKind, RequestKind>& kinds() const { return m_kinds; }

    /// Asks the user, unless a standing grant, --no-ask or a flood answers first. It records the request and
    /// the decision, and tells the agent of a denial. `onAnswer` runs exactly once unless the ticket is
    /// withdrawn: perhaps before this returns, and with By::Ended if the run ends first.
    /// A yes comes after the kind's `apply`. A yes for once that finds nobody waiting serves the next asker.
    approvals::Ticket ask(const SandboxPtr& sandbox, approvals::Question question, OnAnswer onAnswer,
                          AskerTraits traits = {});
    /// The same for a question of the runner's, with its ancestry. Letting go of the result withdraws it.
    std::shared_ptr<void> askForRunner(const SandboxPtr& sandbox, approvals::Question question,
                                       const std::vector<std::vector<std::string>>& ancestry,
                                       OnAnswer onAnswer, AskerTraits traits = {});
    /// The asker has gone. The request stays for a later yes.
    void withdraw(approvals::Ticket ticket);

    const std::vector<approvals::Request>& requests() const { return m_queue.requests(); }
    const std::vector<approvals::Grant>& grants() const { return m_grants.all(); }
    /// The answers, yes and no, that stand for a sandbox, which need not be running.
    std::vector<approvals::Grant> grantsFor(const Sandbox& sandbox) const;

    /// How many requests were denied unseen because too many were waiting, since none last was.
    std::size_t overflowOf(const std::string& sandbox) const;

    /// Takes the requests of a sandbox's new run, until leave().
    void attend(const Sandbox& sandbox);
    /// Puts the standing grants into effect in that run, and holds `pending` until they are.
    void applyGrants(const SandboxPtr& sandbox, const loop::Token& pending);
    /// For an adopted run: takes up its requests and grants, and takes back those grants that have ended
    /// since.
    void resumeGrants(const SandboxPtr& sandbox);
    /// Its run has ended, and is still there.
    void leave(const Sandbox& sandbox);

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
        approvals::Grant grant;
    };
    struct Attended {
        std::size_t overflow = 0;
        std::map<std::string, std::shared_ptr<Application>> applications; ///< By grant.
        std::vector<approvals::Grant> takenBack; ///< The latest. Taking one back twice does no harm.
        std::string notedRequests; ///< As they were last left for the next daemon, like the next.
        std::string notedGrants;
        std::optional<std::int64_t> deadline; ///< As the runner has it.
        bool isResuming = false;              ///< The last daemon's notes have yet to be read.
        bool awaitsRevocations = false;
    };
    struct Asker {
        std::string sandbox;
        OnAnswer onAnswer;
        AskerTraits traits;
    };

    // approvals.cpp: questions.
    void enqueue(const SandboxPtr& sandbox, approvals::Request candidate, approvals::Ticket ticket);
    /// `time` is when it was made, or 0 for now.
    static void recordRequest(const Sandbox& sandbox, const approvals::Request& request,
                              std::int64_t time = 0);
    void tell(const approvals::Request& request, const approvals::Answer& answer);
    void expire();
    void queueChanged();

    // answers.cpp: decisions and grants.
    void carryOut(const approvals::Grant& decision, const loop::Done<>& done);
    void settle(const approvals::Request& request, const approvals::Grant& grant, approvals::Answer::By by,
                const loop::Done<>& done = {});
    void spread(const approvals::Grant& grant);
    void applyIn(const SandboxPtr& sandbox, const approvals::Grant& grant, loop::Done<std::string> done);
    void applyUnasked(const SandboxPtr& sandbox, const approvals::Grant& grant,
                      const loop::Token& pending = {});
    bool isKept(const approvals::Grant& decision, const approvals::Request& request) const;
    bool covers(const approvals::Grant& grant, const approvals::Request& request) const;
    const approvals::Grant* findGrant(const approvals::Request& request) const;
    const RequestKind& kindOf(api::RequestKind name) const;
    void dropGrants(const std::function<bool(const approvals::Grant&)>& matches,
                    const loop::Token& pending = {});
    void dropGrant(const std::string& id, const loop::Token& pending = {});

    // remembering.cpp: what the next daemon needs.
    void rememberRequests();
    void rememberGrants();

    Services& m_services;
    Registry& m_registry;
    approvals::Queue m_queue;
    approvals::Grants m_grants;
    std::map<api::RequestKind, RequestKind> m_kinds;
    std::map<std::string, Attended> m_runs; ///< By sandbox.
    std::map<approvals::Ticket, Asker> m_askers;
    approvals::Ticket m_lastTicket = 0;
    int m_revoking = 0; ///< While grants are being taken back, no runner's deadline is put off.
    QTimer m_clock;
    QTimer m_remembering;
};

} // namespace paddock::supervisor
