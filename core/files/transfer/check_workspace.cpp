#include "core/files/transfer/check_workspace.h"

#include "core/files/review/branch_plan.h"
#include "core/files/review/choice.h"
#include "core/files/review/committed.h"
#include "core/files/review/routing.h"
#include "core/files/tree/direct.h"
#include "core/files/workspace/siblings.h"

#include <algorithm>

namespace paddock::inbound {
namespace {

Result<review::Choice> planOnBranch(review::Trees& trees, branch::BranchPlan& onto,
                                    const review::Selection& selection)
{
    TRY(onto.findBase());
    auto choice =
        TRY(chooseToward(onto.base.hasEarlierWork ? review::Toward::Branch : review::Toward::Checkout, trees,
                         selection, review::Purpose::TryOnBranch));
    TRY(onto.make(choice.rows, {}));
    TRY(refuseConflicts(trees, onto.plan, "export it and choose a side, or leave it out"));
    return choice;
}

/// Rows that put what the branch would have over what `target` has.
Result<std::vector<review::Row>> rowsOver(tree::Tree& target, review::Trees& trees, const review::Plan& plan)
{
    std::map<std::string, review::Version, tree::PathOrder> wanted;
    // A start from a commit leaves submodules as the checkout has them.
    for (const auto& [path, baseline] : trees.context.ledger.baselines)
        if (baseline.ancestor && review::checkoutsAbove(trees, path).size() > 1)
            wanted[path] = TRY(trees.baseline(path));
    for (const auto& [path, write] : plan.writes)
        wanted[path] = write.after;
    std::vector<review::Row> rows;
    for (auto& [path, version] : wanted) {
        auto there = TRY(review::Version::in(target, path));
        if ((there.exists() || version.exists()) && !(there.isFolder() && version.isFolder()))
            rows.push_back({path, {}, std::move(there), std::move(version)});
    }
    return rows;
}

Result<std::string> commitToTryOn(review::Review& review, const review::Selection& selection,
                                  const sys::Environment& environment)
{
    const auto name = TRY(review.destination());
    if (name.empty() || review.context().workspace.options.mode == workspace::Mode::Empty)
        return std::string();
    const auto trees = TRY(review::Trees::take(review.context()));
    branch::BranchPlan onto(*trees, name, environment, branch::BranchPlan::Use::Check);
    TRY(planOnBranch(*trees, onto, selection));
    return onto.base.parent;
}

Result<review::Exported> tryIn(review::Review& review, const review::Selection& selection,
                               const workspace::Workspace& fresh, const sys::Environment& environment)
{
    const auto trees = TRY(review::Trees::take(review.context()));
    auto layers = fresh.lower;
    layers.insert(layers.begin(), fresh.upper);
    auto target = TRY(tree::Tree::ofLayers(layers, nullptr));
    branch::BranchPlan onto(*trees, trees->context.ledger.destination, environment,
                            branch::BranchPlan::Use::Check);
    const bool onBranch = !fresh.options.from.empty();
    auto choice =
        TRY(onBranch ? planOnBranch(*trees, onto, selection)
                     : chooseToward(review::Toward::Checkout, *trees, selection, review::Purpose::Try));
    if (onBranch)
        choice.rows = TRY(rowsOver(target, *trees, onto.plan));
    const auto plan =
        TRY(makePlan(*trees, target, choice.rows, {.origin = review::originIn(trees->sandbox)}));
    auto steps = TRY(stepsOf(*trees, plan, "update the sandbox from the project first"));
    TRY(journal::writeIntoLayer(layers, nullptr, std::move(steps), trees->context.blobs));
    choice.outcome.merged = onBranch ? onto.plan.merged : plan.merged;
    return std::move(choice.outcome);
}

/// One that the selection leaves out is tried too, as its destination has it.
Result<std::vector<review::Share>> sharesOfAll(review::Review& review, const review::Selection& selection)
{
    auto shares = TRY(divide(review, selection));
    for (auto* each : TRY(repositoriesOf(review)))
        if (std::ranges::count(shares, each, &review::Share::review) == 0)
            shares.push_back({each, {std::vector<review::FileChoice>()}});
    return shares;
}

} // namespace

Result<std::map<std::string, std::string>> commitsToTryOn(review::Review& review,
                                                          const review::Selection& selection,
                                                          const sys::Environment& environment)
{
    std::map<std::string, std::string> commits;
    for (const auto& share : TRY(sharesOfAll(review, selection))) {
        const auto& context = share.review->context();
        commits[context.prefix] =
            TRY(about(context, commitToTryOn(*share.review, share.selection, environment)));
    }
    return commits;
}

Result<review::Exported> trySelection(review::Review& review, const review::Selection& selection,
                                      const workspace::Workspace& fresh, const sys::Environment& environment)
{
    const auto targets = TRY(workspace::withSiblings(fresh));
    review::Exported all;
    for (const auto& share : TRY(sharesOfAll(review, selection))) {
        const auto& context = share.review->context();
        const auto target =
            std::ranges::find(targets, context.workspace.project, &workspace::Workspace::project);
        if (target == targets.end())
            return fail(Error::Code::State, context.workspace.project + " is missing from the check");
        addOutcome(all, context,
                   TRY(about(context, tryIn(*share.review, share.selection, *target, environment))));
    }
    return all;
}

} // namespace paddock::inbound
