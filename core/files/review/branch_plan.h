#pragma once

#include "core/files/review/draft.h"

namespace paddock::branch {

/// How rows of the review go onto a branch. An export, a check and the conflicts of a diff all ask this, and
/// so agree.
class BranchPlan {
public:
    enum class Use {
        Export,
        /// Runs none of the user's filters, since nobody may have read the files. The base's objects stay.
        Check,
        Look, ///< The same, but nothing is written into the repository.
    };

    BranchPlan(review::Trees& trees, std::string name, sys::Environment environment, Use use);
    BranchPlan(const BranchPlan&) = delete;
    BranchPlan& operator=(const BranchPlan&) = delete;
    ~BranchPlan();

    /// Sets `base`. Call it first.
    Result<> findBase();
    Result<bool> isOpen() { return m_bases->isOpen(); }
    /// Sets the other members, and may widen the base.
    Result<> make(const std::vector<review::Row>& chosen, const review::Resolutions& resolutions);

    Base base;
    std::optional<Drafts> drafts;
    std::optional<tree::Tree> committed; ///< The drafts' folder.
    std::vector<review::Row> rows;       ///< As they were merged.
    review::Plan plan;

private:
    Result<> tryOn(const Base& onto, const std::vector<review::Row>& chosen);
    Result<> merge(const review::Resolutions& resolutions);

    review::Trees& m_trees;
    std::string m_name;
    sys::Environment m_environment;
    Use m_use;
    std::optional<git::Command> m_git;
    std::optional<Bases> m_bases;
};

/// The paths of those rows that an export to the sandbox's branch would conflict in. The review remembers the
/// answer until a row or a ref changes.
Result<std::set<std::string>> conflictsOnBranch(review::Trees& trees, std::vector<review::Row> rows);

/// Bases::isOpen() of the sandbox's destination, or else of its last branch.
bool hasOpenBranch(review::Trees& trees);

} // namespace paddock::branch
