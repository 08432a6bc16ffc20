#include "core/files/transfer/check_workspace.h"

#include "core/files/review/choice.h"
#include "core/files/review/plan.h"
#include "core/files/tree/direct.h"

namespace paddock::inbound {

Result<review::Exported> trySelection(review::Review& review, const review::Selection& selection,
                                      const workspace::Workspace& fresh)
{
    const auto trees = TRY(review::Trees::take(review.context()));
    auto choice = TRY(choose(*trees, selection, review::Purpose::Try));
    auto layers = fresh.lower;
    layers.insert(layers.begin(), fresh.upper);
    auto target = TRY(tree::Tree::ofLayers(layers, nullptr));
    const auto plan = TRY(planForProject(*trees, target, choice.rows, {}));
    auto steps = TRY(stepsOf(*trees, plan, "update the sandbox from the project first"));
    TRY(journal::writeIntoLayer(layers, nullptr, std::move(steps), trees->context.blobs));
    choice.outcome.merged = plan.merged;
    return std::move(choice.outcome);
}

} // namespace paddock::inbound
