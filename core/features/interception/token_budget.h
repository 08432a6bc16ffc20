#pragma once

#include "core/supervisor/approvals/approvals.h"
#include "core/supervisor/sandboxes/run.h"

#include <vector>

namespace paddock::interception {

/// Adds what the gate counts in one run to its sandbox's tokens, and holds the run to their limit.
class TokenBudget : public QObject {
public:
    /// It becomes a child of the sandbox's run.
    TokenBudget(supervisor::Services& services, supervisor::Approvals& approvals,
                supervisor::Sandbox& sandbox);

    /// For http::Plan::tokens.
    static std::optional<std::uint64_t> allowanceOf(const supervisor::Sandbox& sandbox);

    /// Call it when the sandbox has changed, after its runner has been given the new allowance.
    void review();
    /// For a request to a model that the runner holds.
    supervisor::RunQuestions::Pending
    askForMore(const http::Question& request,
               const supervisor::RunQuestions::Asking<runner::HeldRequest>& asking);

private:
    void count(const runner::TokensUsed& use, const backend::Receipt& receipt);
    bool isUsedUp() const;
    approvals::Question question() const;
    void holdTurn();
    void warn(const std::string& cause);

    supervisor::Services& m_services;
    supervisor::Approvals& m_approvals;
    supervisor::Sandbox& m_sandbox;
    std::vector<std::weak_ptr<std::function<void()>>> m_held; ///< Each lets one request go.
    bool m_holdsTurn = false;
    approvals::Ticket m_turnsTicket = 0;
    std::optional<std::int64_t> m_beforeWork; ///< The total when the agent began to work, while it does.
};

} // namespace paddock::interception
