#pragma once

#include "core/record/database/tables.h"
#include "core/supervisor/approvals/queue.h"

namespace paddock::approvals {

/// A decision that still stands. Its `sandbox` does not count when the scope is "project".
using Grant = database::DecisionRow;

struct Destination {
    policy::Host host;
    std::optional<std::uint16_t> port;
};
/// Reads the normal form of a rule for one host. Empty for a pattern.
std::optional<Destination> destinationOf(std::string_view target);

std::string riskOfHost(bool isPrivate);

/// The user's reply as a decision, with the defaults filled in. A yes for longer than the request allows is
/// narrowed. Code::Invalid if the reply does not fit, and Code::State if it lacks a second confirmation.
Result<Grant> makeDecision(const Request& request, const std::string& project, const Reply& reply,
                           std::int64_t now);
/// Who decided, as a connection's rule: "you, for 1 hour", and their note.
std::string describe(const Grant& grant);
Answer answerOf(const Grant& grant, Answer::By by);
bool appliesIn(const Grant& grant, const std::string& sandbox, const std::string& project);
/// Whether a grant is about the same thing, or for hosts, about a rule that includes it.
bool covers(const Grant& grant, const Question& question);

class Grants {
public:
    const std::vector<Grant>& all() const { return m_grants; }
    void add(Grant grant) { m_grants.push_back(std::move(grant)); }
    /// Removes and returns those that match.
    std::vector<Grant> take(const std::function<bool(const Grant&)>& matches);

    /// `rules` with the grants that apply to a sandbox.
    policy::NetworkRules applyTo(policy::NetworkRules rules, const std::string& sandbox,
                                 const std::string& project) const;

private:
    std::vector<Grant> m_grants;
};

} // namespace paddock::approvals
