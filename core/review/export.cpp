#include "core/review/baselines.h"
#include "core/review/choice.h"
#include "core/review/plan.h"
#include "core/review/review.h"

#include <algorithm>

namespace paddock::review {
namespace {

/// An update since the export has moved a baseline on. The sandbox then has the user's edits, and the
/// file that undo puts back is what the two have in common.
void restoreBaselines(Ledger& ledger, const PastExport& past)
{
    for (const auto& [path, before, after] : past.baselines) {
        const auto step = std::ranges::lower_bound(past.steps, path, tree::PathOrder(), &journal::Step::path);
        if (ledger.baselines[path] != after) {
            if (step != past.steps.end() && step->path == path)
                ledger.baselines[path] = {step->before};
        } else if (before) {
            ledger.baselines[path] = *before;
        } else {
            ledger.baselines.erase(path);
        }
    }
}

} // namespace

Result<Exported> Review::exportChanges(const ExportRequest& request)
{
    constexpr std::string_view advice = "choose which side to keep, or leave it out";
    const auto look = TRY(Look::take(*m_context));
    auto [rows, outcome] = TRY(choose(*look, request.selection, Purpose::Export));
    if (rows.empty())
        return std::move(outcome);

    const auto plan = TRY(planForProject(*look, *TRY(look->project()), rows, request.resolutions));
    TRY(refuseConflicts(*look, plan, advice));
    outcome.merged = plan.merged;
    if (request.dryRun)
        return std::move(outcome);

    PastExport past{.paths = outcome.exported, .folder = m_context->workspace.project};
    past.steps = TRY(stepsOf(*look, plan, advice));
    auto ledger = TRY(ledgerAfterExport(*look, rows, past, false));
    TRY(m_context->commit(std::move(ledger), past.folder, std::move(past.steps)));
    return std::move(outcome);
}

Result<std::vector<std::string>> Review::undo()
{
    const auto look = TRY(Look::take(*m_context));
    auto ledger = m_context->ledger;
    if (ledger.exports.empty())
        return fail(Error::Code::State, "there is no export to take back");
    auto past = std::move(ledger.exports.back());
    ledger.exports.pop_back();
    restoreBaselines(ledger, past);

    journal::Steps steps;
    if (!past.steps.empty()) {
        std::vector<Row> rows;
        rows.reserve(past.steps.size());
        for (const auto& step : past.steps)
            rows.push_back({step.path, {}, Version::of(step.after), Version::of(step.before)});
        auto target = TRY(tree::Tree::ofFolder(past.folder, m_context->locked.get()));
        const auto plan = TRY(makePlan(*look, target, rows, {.strict = true}));
        steps = TRY(stepsOf(*look, plan, "taking the export back would lose that edit"));
    }
    TRY(m_context->commit(std::move(ledger), past.folder, std::move(steps)));
    return std::move(past.paths);
}

Result<> recover(const workspace::Workspace& workspace)
{
    TRY(Context(workspace, {}).transaction().recover());
    return {};
}

} // namespace paddock::review
