#include "core/supervisor/leftovers.h"

#include "core/snapshots/operations.h"
#include "core/text/words.h"

namespace paddock::supervisor {

Leftovers examine(Files& files, bool askForWork)
{
    const auto review = files.review();
    if (!review)
        return {0, review.error().code() != Error::Code::NotFound};
    const auto changes = (*review)->countChanges().value_or(0);
    if (changes > 0 || !askForWork || (*review)->hasWork().value_or(true))
        return {changes, true};
    const auto tags = snapshots::holdingWork(**review);
    return {0, !tags || !tags->empty(), tags.value_or(std::vector<std::string>())};
}

Result<Leftovers> examineWhole(Files& files)
{
    const auto review = files.review();
    if (!review && review.error().code() == Error::Code::NotFound)
        return Leftovers{0, false};
    if (!review)
        return fail(review.error());
    Leftovers left;
    left.changes = TRY((*review)->countChanges());
    left.hasCommits = TRY((*review)->hasCommits());
    left.snapshots = TRY(snapshots::holdingWork(**review));
    if (left.changes == 0 && left.snapshots.empty())
        left.hasWork = TRY((*review)->hasWork());
    return left;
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
