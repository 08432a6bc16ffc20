#pragma once

#include "core/files/git/text.h"
#include "core/files/review/rows.h"
#include "core/files/review/selection.h"

namespace paddock::review {

struct Write {
    Version before;
    Version after;
};

/// How to carry changes into a tree that may have changed too.
struct Plan {
    std::map<std::string, Write, tree::PathOrder> writes;
    std::vector<std::string> merged;
    std::vector<Conflict> conflicts; ///< The plan is not to be carried out if there are any.
    std::set<std::string> guarded;   ///< The paths whose conflict no choice but leaving them out settles.
    /// Where a choice went against the target: what the path would hold had it gone the other way.
    std::map<std::string, Version, tree::PathOrder> overridden;
};

struct PlanOptions {
    Origin origin; ///< May be empty if the rows name every folder.
    bool intoSandbox = false;
    /// Any edit in the target is a conflict, even one that could be merged.
    bool strict = false;
    bool elsewhere = false; ///< The target is a folder that will never take the project's place.
    std::string place;      ///< What a conflict calls the target, if that is not the project.
    Resolutions resolutions;
};

/// A three-way merge of each row into `target`, with the row's `before` as the ancestor. It writes nothing.
Result<Plan> makePlan(Trees& trees, tree::Tree& target, const std::vector<Row>& rows,
                      const PlanOptions& options);

/// Stores both sides of every write. A plan with conflicts is Code::Conflict, and they are left in the
/// context. `advice` ends that error's sentence.
Result<journal::Steps> stepsOf(Trees& trees, const Plan& plan, std::string_view advice);
Result<> refuseConflicts(Trees& trees, const Plan& plan, std::string_view advice);

/// Notes in `ledger` what a plan overrides in the sandbox, as a discard that can be taken back.
Result<> keepOverridden(Trees& trees, const Plan& plan, Ledger& ledger);

} // namespace paddock::review
