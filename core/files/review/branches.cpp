#include "core/files/review/branches.h"

#include "core/base/text/words.h"
#include "core/files/git/command.h"
#include "core/files/git/history.h"
#include "core/files/git/text.h"

#include <algorithm>
#include <ranges>

namespace paddock::review {
namespace {

/// The last comes first.
std::vector<const PastExport*> exportsToBranches(const Ledger& ledger)
{
    std::vector<const PastExport*> list;
    for (const auto* exports : {&ledger.exports, &ledger.inherited})
        for (const auto& past : std::views::reverse(*exports))
            if (!past.branches.empty())
                list.push_back(&past);
    return list;
}

/// What one export put on a branch.
struct Round {
    Version exported;
    const PastExport* past = nullptr; ///< Null if it is no longer remembered.
};

/// Those since the checkout last had the path. The last comes first.
std::vector<Round> roundsOf(const Ledger& ledger, const std::string& path, const Baseline& baseline)
{
    std::vector<Round> rounds{{Version::of(baseline.state)}};
    for (const auto* past : exportsToBranches(ledger)) {
        const auto* moved = past->find(path);
        if (!moved)
            continue;
        rounds.back().past = past;
        if (!moved->before || moved->before->ancestor != baseline.ancestor || moved->before->checkoutIsAhead)
            break;
        rounds.push_back({Version::of(moved->before->state)});
    }
    return rounds;
}

/// Whether the history of the user's checkout has taken a round in, by a merge, a squash or a rebase,
/// whatever became of the file afterwards. `older` is the path before that work. False if git cannot tell.
Result<bool> wasMerged(Trees& trees, const std::string& path, const Version& older, const Round& round)
{
    constexpr std::size_t mostCommitsRead = 20;
    const auto& context = trees.context;
    const auto& exported = round.exported;
    const auto* past = round.past;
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
    if (git::isAncestor(git, move->after, "HEAD"))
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

/// Whether merging a round into the project's file would add nothing.
Result<bool> addsNothing(Trees& trees, const Version& older, const Version& now, const Version& exported)
{
    if (!older.exists() || !now.isFile() || !exported.isFile() ||
        std::max({now.size, older.size, exported.size}) > largestCompared)
        return false;
    const auto olderText = TRY(trees.contents.read(older));
    const auto nowText = TRY(trees.contents.read(now));
    const auto exportedText = TRY(trees.contents.read(exported));
    const auto merged = TRY(diff::merge(trees.worker, olderText, nowText, exportedText));
    return merged.clean && merged.content == nowText && olderText != exportedText;
}

/// Whether a commit of the checkout's that a round lacks has changed the path. It asks git once for each
/// round.
bool isInLaterCommit(Trees& trees, const std::string& path, const PastExport& past)
{
    const auto& after = past.branches.back().after;
    const auto [known, isNew] = trees.pathsSince.try_emplace(after);
    if (!isNew)
        return known->second.contains(path);
    if (const auto git =
            git::Command::in(trees.context.workspace.project, trees.context.ledger.gitEnvironment)) {
        const auto names = git->with("GIT_ALLOW_PROTOCOL", "none")
                               .run({"log", "--format=", "--name-only", "-z", "--no-renames",
                                     "--no-show-signature", '^' + after, "HEAD", "--"});
        for (auto& name : text::split(names.value_or(""), '\0'))
            known->second.insert(std::move(name));
    }
    return known->second.contains(path);
}

Result<bool> isOnlyOnBranch(Trees& trees, const std::string& path)
{
    const auto found = trees.context.ledger.baselines.find(path);
    if (found == trees.context.ledger.baselines.end() || !found->second.ancestor ||
        found->second.checkoutIsAhead)
        return false;
    const auto older = TRY(trees.ancestor(path));
    const auto exported = TRY(trees.branchBaseline(path));
    return (older.hasContent() || exported.hasContent()) && !TRY(trees.contents.same(older, exported));
}

} // namespace

std::vector<std::string> branchesOf(const Ledger& ledger)
{
    std::vector<std::string> names;
    for (const auto* past : exportsToBranches(ledger))
        if (std::ranges::count(names, past->branch()) == 0)
            names.push_back(past->branch());
    return names;
}

std::string lastBranch(const Ledger& ledger)
{
    const auto exports = exportsToBranches(ledger);
    return exports.empty() ? std::string() : exports.front()->branch();
}

std::string currentBranch(const Ledger& ledger)
{
    return ledger.destination.empty() ? lastBranch(ledger) : ledger.destination;
}

std::string lastCommitOn(const Ledger& ledger, const std::string& branch)
{
    for (const auto* past : exportsToBranches(ledger))
        if (past->branch() == branch)
            return past->branches.back().after;
    return {};
}

Result<Version> lastMerged(Trees& trees, const std::string& path, const Baseline& baseline)
{
    auto older = Version::of(baseline.ancestor.value_or(baseline.state));
    const auto now = TRY(Version::in(*TRY(trees.project()), path));
    const auto rounds = roundsOf(trees.context.ledger, path, baseline);
    if (TRY(trees.contents.same(now, older))) {
        // The work may have been merged and then reverted.
        for (const auto& round : rounds)
            if (!baseline.checkoutIsAhead && round.past && isInLaterCommit(trees, path, *round.past) &&
                TRY(wasMerged(trees, path, older, round)))
                return round.exported;
        return older;
    }
    for (const auto& round : rounds)
        if (TRY(trees.contents.same(now, round.exported)))
            return round.exported;
    if (baseline.checkoutIsAhead)
        return older;
    for (const auto& round : rounds)
        if (TRY(addsNothing(trees, older, now, round.exported)) || TRY(wasMerged(trees, path, older, round)))
            return round.exported;
    // Something new of this name is taken to have come from the branch.
    const auto& last = rounds.front().exported;
    const bool isSameKind =
        now.isFolder() ? last.isFolder()
                       : now.isFile() && last.isFile() && std::max(now.size, last.size) <= largestCompared;
    return !older.exists() && isSameKind ? last : older;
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
