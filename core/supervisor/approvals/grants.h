#pragma once

#include "core/record/database/tables.h"
#include "core/supervisor/approvals/queue.h"

namespace paddock::approvals {

/// A decision that still stands. Its `sandbox` does not count when the scope is "project".
struct Grant {
    std::string id; ///< The request's.
    std::string sandbox;
    std::string project;
    api::RequestKind kind{};
    std::string target;
    bool isPrivate = false;
    bool allow = false;
    Scope scope = Scope::Once;
    std::int64_t expires = 0; ///< 0 for never.
    std::string data;
    std::string choice;
    std::string note;

    database::DecisionRow toRow() const;
    /// Empty if its kind or scope is unknown.
    static std::optional<Grant> fromRow(const database::DecisionRow& row);
};

/// What one asker does with a grant that covers its question.
enum class GrantUse {
    Spends,  ///< It takes the answer, and a yes for once is then used up.
    Leaves,  ///< It takes the answer, and a yes for once stays for another.
    Ignores, ///< It is asked about all the same.
};

/// The user's reply as a decision, with the defaults filled in. A yes for longer than the request allows is
/// narrowed. Code::Invalid if the reply does not fit, and Code::State if it lacks a second confirmation.
Result<Grant> makeDecision(const Request& request, const std::string& project, const Reply& reply,
                           std::int64_t now);
/// Who decided, as a connection's rule: "you, for 1 hour", and their note.
std::string describe(const Grant& grant);
Answer answerOf(const Grant& grant, Answer::By by);
bool appliesIn(const Grant& grant, const std::string& sandbox, const std::string& project);

class Grants {
public:
    const std::vector<Grant>& all() const { return m_grants; }
    void add(Grant grant) { m_grants.push_back(std::move(grant)); }
    /// Removes and returns those that match.
    std::vector<Grant> take(const std::function<bool(const Grant&)>& matches);

private:
    std::vector<Grant> m_grants;
};

} // namespace paddock::approvals
