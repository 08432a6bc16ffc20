#include "core/files/review/branches.h"

#include "core/base/text/words.h"
#include "core/files/git/command.h"
#include "core/files/git/text.h"

#include <algorithm>
#include <ranges>

namespace paddock::review {
namespace {

bool isOfAFile(const PastExport::Moved& moved)
{
    return hasContent(moved.after.state) || hasContent(moved.after.ancestor.value_or(journal::State()));
}

const PastExport* lastToABranch(const Ledger& ledger, const std::string& path)
{
    for (const auto& past : std::views::reverse(ledger.exports))
        if (!past.branches.empty() && std::ranges::count(past.baselines, path, &PastExport::Moved::path) > 0)
            return &past;
    return nullptr;
}

} // namespace

Result<bool> wasMerged(Trees& trees, const std::string& path, const Version& older, const Version& exported)
{
    constexpr std::size_t mostCommitsRead = 20;
    const auto& context = trees.context;
    const auto* past = lastToABranch(context.ledger, path);
    if (!past)
        return false;
    // A submodule's move comes before that of the repository that holds it.
    const auto move = std::ranges::find_if(
        past->branches, [&](const BranchMove& one) { return tree::isBeneath(path, one.checkout); });
    if (move == past->branches.end())
        return false;
    const auto users = git::Command::in(sys::joinPath(context.workspace.project, move->checkout),
                                        context.ledger.gitEnvironment);
    if (!users)
        return false;
    // So that a partial clone fetches nothing.
    const auto git = users->with("GIT_ALLOW_PROTOCOL", "none").with("GIT_LITERAL_PATHSPECS", "1");
    if (git.run({"merge-base", "--is-ancestor", move->after, "HEAD"}))
        return true;
    if (!exported.isFile() || std::max(older.size, exported.size) > largestCompared)
        return false;

    // A squash or a rebase has made another commit, to which merging the work again would add nothing.
    const auto name = path.substr(move->checkout.empty() ? 0 : move->checkout.size() + 1);
    const auto since = git.commitOf(move->after).empty() ? "--max-age=" + std::to_string(past->time / 1000)
                                                         : '^' + move->after;
    const auto commits =
        text::split(git.run({"rev-list", "--reverse", since, "HEAD", "--", name}).value_or(""), '\n');
    const auto olderText = TRY(trees.contents.read(older));
    const auto exportedText = TRY(trees.contents.read(exported));
    for (const auto& commit : commits | std::views::take(mostCommitsRead)) {
        const auto then = git.run({"cat-file", "--filters", commit + ':' + name});
        if (!then || then->size() > largestCompared)
            continue;
        if (*then == exportedText)
            return true;
        if (const auto again = TRY(diff::merge(trees.worker, olderText, *then, exportedText));
            again.clean && again.content == *then && olderText != exportedText)
            return true;
    }
    return false;
}

Result<bool> isOnlyOnBranch(Trees& trees, const std::string& path)
{
    const auto found = trees.context.ledger.baselines.find(path);
    if (found == trees.context.ledger.baselines.end() || !found->second.ancestor)
        return false;
    const auto older = TRY(trees.ancestor(path));
    const auto exported = TRY(trees.baseline(path));
    return (older.hasContent() || exported.hasContent()) && !TRY(trees.contents.same(older, exported));
}

std::string branchOf(const Ledger& ledger, const std::string& path)
{
    const auto* past = lastToABranch(ledger, path);
    return past ? past->branches.back().name : std::string();
}

Result<bool> isUnmerged(Trees& trees, const std::string& branch)
{
    bool remembered = false;
    for (const auto& past : trees.context.ledger.exports) {
        if (past.branches.empty() || past.branches.back().name != branch)
            continue;
        remembered = true;
        for (const auto& moved : past.baselines)
            if (isOfAFile(moved) && !TRY(isOnlyOnBranch(trees, moved.path)))
                return false;
    }
    return remembered;
}

Result<std::string> lostBranch(Trees& trees)
{
    for (const auto& past : std::views::reverse(trees.context.ledger.exports)) {
        if (past.branches.empty())
            continue;
        // The project's own branch is moved last, after those of its submodules.
        const auto& move = past.branches.back();
        const auto git =
            TRY(git::Command::in(trees.context.workspace.project, trees.context.ledger.gitEnvironment));
        if (!git.commitOf("refs/heads/" + move.name).empty() ||
            !git.run({"for-each-ref", "--count=1", "--contains", move.after}).value_or("").empty())
            continue;
        for (const auto& moved : past.baselines)
            if (TRY(isOnlyOnBranch(trees, moved.path)))
                return move.name;
    }
    return std::string();
}

} // namespace paddock::review
