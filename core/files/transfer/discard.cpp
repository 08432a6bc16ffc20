#include "core/files/transfer/discard.h"

#include "core/base/text/bytes.h"
#include "core/files/review/choice.h"
#include "core/files/review/seen.h"
#include "core/files/review/together.h"
#include "core/files/transfer/deliver.h"

namespace paddock::inbound {
namespace {

Result<std::vector<std::string>> discardIn(review::Review& review, const review::Access& access,
                                           const review::Selection& selection)
{
    auto& context = review.context();
    const auto trees = TRY(openForDelivery(context, access));
    auto choice = TRY(choose(*trees, selection, review::Purpose::Discard));
    if (choice.rows.empty())
        return std::vector<std::string>();
    for (auto& row : choice.rows) {
        std::swap(row.before, row.after);
        if (!row.oldPath.empty())
            std::swap(row.path, row.oldPath);
    }
    const auto plan = TRY(
        makePlan(*trees, trees->sandbox, choice.rows,
                 {.origin = [&](const auto& path) { return trees->baseline(path); }, .intoSandbox = true}));

    auto steps = TRY(stepsOf(*trees, plan, "discard what is in its way too"));
    auto ledger = context.ledger;
    ledger.pushDiscard(steps);
    TRY(review::Seen(*trees).keepThrough(choice.rows, plan, review::Seen::Earlier::Kept));
    TRY(deliver(*trees, access, std::move(steps), std::move(ledger)));
    return std::move(choice.outcome.exported);
}

Result<std::vector<std::string>> undiscardIn(review::Review& review, const review::Access& access)
{
    auto& context = review.context();
    const auto trees = TRY(openForDelivery(context, access));
    auto ledger = context.ledger;
    if (ledger.discarded.empty())
        return fail(Error::Code::State, "there is no discard to take back");
    std::vector<review::Row> rows;
    std::vector<std::string> paths;
    for (const auto& step : ledger.popDiscard()) {
        rows.push_back({step.path, {}, review::Version::of(step.after), review::Version::of(step.before)});
        if (hasContent(step.before) || hasContent(step.after))
            paths.push_back(step.path);
    }
    const auto plan = TRY(makePlan(*trees, trees->sandbox, rows, {.intoSandbox = true}));
    if (!plan.conflicts.empty())
        return fail(Error::Code::Conflict, text::visible(plan.conflicts[0].path) +
                                               " has been changed since, so nothing was written; taking the "
                                               "discard back would lose that edit");
    auto steps = TRY(stepsOf(*trees, plan, {}));
    TRY(deliver(*trees, access, std::move(steps), std::move(ledger)));
    return paths;
}

} // namespace

Result<std::vector<std::string>> discard(review::Review& review, const review::Access& access,
                                         const review::Selection& selection)
{
    if (!selection.files && selection.hunks.empty())
        return fail(Error::Code::Invalid, "name the files or hunks to discard");
    auto named = selection;
    if (named.files && !TRY(review.context().siblings()).empty())
        for (auto& file : *named.files)
            file.path = file.path == "." ? ".." : file.path;
    std::vector<std::string> paths;
    const auto discardShare = [&](const review::Share& share) -> Result<> {
        const auto& context = share.review->context();
        addPaths(paths, context, TRY(discardIn(*share.review, *share.access, share.selection)));
        return {};
    };
    TRY(changeTogether(review, TRY(withAccess(TRY(divide(review, named)), access)), review::Turn::ForWriting,
                       discardShare));
    return paths;
}

Result<std::vector<std::string>> undiscard(review::Review& review, const review::Access& access)
{
    std::vector<std::string> paths;
    const auto undiscardShare = [&](const review::Share& share) -> Result<> {
        addPaths(paths, share.review->context(), TRY(undiscardIn(*share.review, *share.access)));
        return {};
    };
    const auto shares = TRY(withAccess(TRY(sharesOfLast(review, review::timeOfLastDiscard)), access));
    TRY(changeTogether(review, shares, review::Turn::ForWriting, undiscardShare));
    return paths;
}

} // namespace paddock::inbound
