#include "core/supervisor/leftovers.h"

#include "core/snapshots/operations.h"
#include "core/text/words.h"

namespace paddock::supervisor {

Leftovers examine(Files& files, bool askForWork)
{
    const auto review = files.review();
    if (!review)
        return {0, review.error().code() != Error::Code::NotFound};
    if (!askForWork)
        return {(*review)->countChanges().value_or(0), true};
    if (const auto work = (*review)->work(); !work || work->any())
        return {work ? work->paths.size() : 0, true};
    const auto tags = snapshots::holdingWork(**review);
    return {0, !tags || !tags->empty(), tags.value_or(std::vector<std::string>())};
}

Result<Losses> examineWhole(Files& files)
{
    const auto review = files.review();
    if (!review && review.error().code() == Error::Code::NotFound)
        return Losses();
    if (!review)
        return fail(review.error());
    auto work = TRY((*review)->work());
    auto tags = TRY(snapshots::holdingWork(**review));
    return Losses{std::move(work), std::move(tags)};
}

Error wouldLoseWork(const std::string& name, const Leftovers& left)
{
    if (!left.snapshots.empty())
        return {Error::Code::Conflict, "\"" + name + "\" has work that exists only in its snapshots (" +
                                           text::join(left.snapshots, ", ") + "); see `paddock compare " +
                                           name + " now " + left.snapshots.back() +
                                           "`, or remove it with --force"};
    return {Error::Code::Conflict,
            "\"" + name + "\" has " +
                (left.changes > 0 ? text::count(left.changes, "changed file") : "commits or changes") +
                (left.changes == 1 ? " that exists" : " that exist") + " nowhere else; see `paddock diff " +
                name + "`, or remove it with --force"};
}

} // namespace paddock::supervisor
