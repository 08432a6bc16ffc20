#include "core/files/transfer/dropped_work.h"

#include "core/files/git/history.h"
#include "core/files/review/branch_plan.h"
#include "core/files/review/branches.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace paddock::inbound {
namespace {

using review::Version;

/// Whether the last update brought the branch's own commits, which the checkout has left since.
bool hasLeftBranch(const review::Context& context)
{
    const auto& ledger = context.ledger;
    const auto exported = review::lastCommitOn(ledger, review::currentBranch(ledger));
    if (exported.empty() || !ledger.heads.contains(""))
        return false;
    const auto git = git::Command::in(context.workspace.project, ledger.gitEnvironment);
    return git && git::isAncestor(*git, exported, ledger.heads.at("")) &&
           !git::isAncestor(*git, exported, "HEAD");
}

/// Empty if the path has not been exported since the branch began.
Result<std::optional<Version>> beforeBranch(review::Trees& trees, const std::string& path)
{
    const auto& ledger = trees.context.ledger;
    const auto name = review::currentBranch(ledger);
    const auto first = std::ranges::find(ledger.exports, name, &review::PastExport::branch);
    for (const auto& past : std::ranges::subrange(first, ledger.exports.end())) {
        const auto* moved = past.find(path);
        if (moved && !past.branches.empty())
            return Version::of(moved->after.ancestor.value_or(moved->after.state));
        if (moved && moved->before)
            return Version::of(moved->before->ancestor.value_or(moved->before->state));
        if (moved)
            return TRY(Version::in(trees.base, path));
    }
    return std::nullopt;
}

/// Whether `now` has edits of the user's, but lacks some of those that lead from `original` to `tried`.
Result<bool> lacksWork(review::Trees& trees, const Version& original, const Version& tried,
                       const Version& now)
{
    if (!original.isFile() || !tried.isFile() || !now.isFile() ||
        std::max({original.size, tried.size, now.size}) > review::largestCompared)
        return false;
    const auto originalText = TRY(trees.contents.read(original));
    const auto nowText = TRY(trees.contents.read(now));
    const auto triedText = TRY(trees.contents.read(tried));
    const auto merged = TRY(diff::merge(trees.worker, originalText, nowText, triedText));
    return merged.clean && merged.content != nowText;
}

} // namespace

Result<DroppedWork> leaveDroppedWorkOut(review::Trees& trees, review::Scan& scan)
{
    DroppedWork dropped;
    if (scan.differences.empty() || (!branch::hasOpenBranch(trees) && !hasLeftBranch(trees.context)))
        return dropped;
    for (auto& difference : std::exchange(scan.differences, {})) {
        const auto original = TRY(beforeBranch(trees, difference.path));
        if (original && TRY(trees.contents.same(*original, difference.after))) {
            dropped[difference.path] = *original;
            continue;
        }
        if (original && TRY(lacksWork(trees, *original, difference.before, difference.after)))
            difference.before = dropped[difference.path] = *original;
        scan.differences.push_back(std::move(difference));
    }
    return dropped;
}

} // namespace paddock::inbound
