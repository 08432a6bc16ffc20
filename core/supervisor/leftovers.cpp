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
