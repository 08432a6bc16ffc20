#pragma once

#include "core/approvals/queue.h"
#include "core/store/tables.h"

namespace paddock::approvals {

/// A decision that still stands. Its `sandbox` does not count when the scope is "project".
using Grant = store::DecisionRow;

/// Code::Invalid unless it is "once", "run", "1h" or "project".
Result<> checkScope(const std::string& scope);
Grant makeDecision(const Request& request, const std::string& project, bool allow, const std::string& scope,
                   std::int64_t now);
/// Who decided, as a connection's rule: "you, for 1 hour".
std::string describe(const Grant& grant);

class Grants {
public:
    const std::vector<Grant>& all() const { return m_grants; }
    void add(Grant grant) { m_grants.push_back(std::move(grant)); }
    /// Removes and returns those that match.
    std::vector<Grant> take(const std::function<bool(const Grant&)>& matches);

    /// `rules` with the grants that apply to a sandbox.
    policy::NetworkRules applyTo(policy::NetworkRules rules, const std::string& sandbox,
                                 const std::string& project) const;
    /// A yes for one connection that was given when none was waiting.
    const Grant* findOnce(const Request& request) const;

private:
    std::vector<Grant> m_grants;
};

} // namespace paddock::approvals
