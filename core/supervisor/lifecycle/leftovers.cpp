#include "core/supervisor/lifecycle/leftovers.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/git_work/pulled.h"
#include "core/files/git_work/temporary.h"
#include "core/files/review/routing.h"
#include "core/files/snapshots/operations.h"

#include <algorithm>

namespace paddock::supervisor {
namespace {

Result<> lookForWork(Files& files, Depth depth, Leftovers& left)
{
    auto& review = *TRY(files.review());
    if (depth == Depth::Count) {
        left.changes = TRY(review.countChanges());
        return {};
    }
    const auto isSettled = [&] { return depth == Depth::FirstWork && left.hasWork(); };
    left.work = TRY(review.work());
    left.changes = left.work.paths.size();
    const auto& workspace = review.context().workspace;
    if (isSettled() && !git_work::mayHavePulled(workspace))
        return {};

    const auto inGit = TRY(files.gitWork.find(review));
    left.work.paths = inGit.ownChanges.value_or(left.work.paths);
    std::ranges::copy_if(inGit.pieces, std::back_inserter(left.inGit), &git_work::Piece::isWork);
    if (isSettled())
        return {};

    for (auto* each : TRY(repositoriesOf(review))) {
        const auto hasGitWork = [&](review::Review& then) {
            return files.gitWork.isInSnapshot(then, each->context().workspace);
        };
        for (auto& tag : TRY(snapshots::holdingWork(*each, hasGitWork)))
            if (std::ranges::count(left.snapshots, tag) == 0)
                left.snapshots.push_back(std::move(tag));
    }
    left.untouched = !left.hasWork() && !left.work.hasOtherChanges && !inGit.touchesGit &&
                     TRY(snapshots::SnapshotStore(workspace).list()).empty() &&
                     !sys::exists(workspace.folder + "/editor") &&
                     !sys::exists(workspace.folder + "/turns") && !files.hasOwnHomeFiles() &&
                     !git_work::keepsTemporary(workspace, review.context().locked.get());
    return {};
}

} // namespace

std::size_t Leftovers::fingerprint() const
{
    std::string state = std::to_string(work.fingerprint);
    for (const auto& piece : inGit)
        state += ' ' + piece.id + ' ' + piece.version;
    return std::hash<std::string>()(state);
}

Leftovers examine(Files& files, Depth depth)
{
    if (const auto workspace = files.workspace();
        !workspace && workspace.error().code() == Error::Code::NotFound)
        return {.untouched = true};
    Leftovers left;
    if (const auto looked = lookForWork(files, depth, left); !looked)
        left.trouble = looked.error();
    return left;
}

Leftovers orTrouble(const Result<Leftovers>& left)
{
    return left ? *left : Leftovers{.trouble = left.error()};
}

Error wouldLoseWork(const std::string& name, const Leftovers& left)
{
    constexpr std::size_t mostNamed = 3;
    const auto refusal = [&](const std::string& what, const std::string& command) {
        return Error(Error::Code::Conflict, '"' + name + "\" " + what + "; see `paddock " + command +
                                                "`, or remove it with `paddock rm --force`");
    };
    if (!left.snapshots.empty())
        return refusal("has work that exists only in its snapshots (" + text::join(left.snapshots, ", ") +
                           ')',
                       "compare " + name + " now " + left.snapshots.back());
    if (const auto changes = left.work.paths.size(); changes > 0)
        return refusal("has " + text::count(changes, "changed file") +
                           (changes == 1 ? " that exists" : " that exist") + " nowhere else",
                       "diff " + name);
    if (left.trouble)
        return refusal("may have work, but cannot be read (" + text::visible(left.trouble->message()) + ')',
                       "diff " + name);
    std::vector<std::string> titles;
    if (!left.work.lostBranch.empty())
        titles.push_back("what went to the deleted branch " + text::visible(left.work.lostBranch));
    for (const auto& piece : left.inGit)
        if (titles.size() <= mostNamed)
            titles.push_back(titles.size() < mostNamed ? text::visible(piece.title) : "and more");
    return refusal("has commits or changes that exist nowhere else" +
                       (titles.empty() ? "" : " (" + text::join(titles, ", ") + ')'),
                   "diff " + name);
}

} // namespace paddock::supervisor
