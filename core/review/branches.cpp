#include "core/review/branches.h"

#include "core/git/command.h"

#include <algorithm>
#include <ranges>

namespace paddock::review {
namespace {

bool isOfAFile(const PastExport::Moved& moved)
{
    return hasContent(moved.after.state) || hasContent(moved.after.ancestor.value_or(journal::State()));
}

} // namespace

Result<bool> isOnlyOnBranch(Look& look, const std::string& path)
{
    const auto found = look.context.ledger.baselines.find(path);
    if (found == look.context.ledger.baselines.end() || !found->second.ancestor)
        return false;
    const auto older = TRY(look.ancestor(path));
    const auto exported = TRY(look.baseline(path));
    return (older.hasContent() || exported.hasContent()) && !TRY(look.contents.same(older, exported));
}

std::string branchOf(const Ledger& ledger, const std::string& path)
{
    for (const auto& past : std::views::reverse(ledger.exports))
        if (!past.branches.empty() && std::ranges::count(past.baselines, path, &PastExport::Moved::path) > 0)
            return past.branches.back().name;
    return {};
}

Result<bool> isUnmerged(Look& look, const std::string& branch)
{
    bool remembered = false;
    for (const auto& past : look.context.ledger.exports) {
        if (past.branches.empty() || past.branches.back().name != branch)
            continue;
        remembered = true;
        for (const auto& moved : past.baselines)
            if (isOfAFile(moved) && !TRY(isOnlyOnBranch(look, moved.path)))
                return false;
    }
    return remembered;
}

Result<std::string> lostBranch(Look& look)
{
    for (const auto& past : std::views::reverse(look.context.ledger.exports)) {
        if (past.branches.empty())
            continue;
        // The project's own branch is moved last, after those of its submodules.
        const auto& move = past.branches.back();
        const auto git =
            TRY(git::Command::in(look.context.workspace.project, look.context.ledger.gitEnvironment));
        if (!git.commitOf("refs/heads/" + move.name).empty() ||
            !git.run({"for-each-ref", "--count=1", "--contains", move.after}).value_or("").empty())
            continue;
        for (const auto& moved : past.baselines)
            if (TRY(isOnlyOnBranch(look, moved.path)))
                return move.name;
    }
    return std::string();
}

} // namespace paddock::review
