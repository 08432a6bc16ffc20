#include "core/files/review/baselines.h"

#include "core/base/text/words.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace paddock::review {

Result<std::map<std::string, Version, tree::PathOrder>> baselinesAfter(Trees& trees, const Origin& origin,
                                                                       const std::vector<Row>& rows)
{
    std::map<std::string, Version, tree::PathOrder> moved;
    std::set<std::string, tree::PathOrder> folders;
    for (const auto& row : rows) {
        if (!row.oldPath.empty())
            moved.try_emplace(row.oldPath);
        if (row.before.isFolder() && !row.after.exists())
            folders.insert(row.path);
        else
            moved[row.path] = row.after;
        for (const auto& path : {row.path, row.oldPath})
            for (auto folder = sys::parentPath(path); !folder.empty() && folders.insert(folder).second;)
                folder = sys::parentPath(folder);
    }

    const auto baselineOf = [&](const std::string& path) -> Result<Version> {
        const auto found = moved.find(path);
        return found == moved.end() ? trees.baseline(path) : found->second;
    };
    const auto holdsAnything = [&](const std::string& folder) -> Result<bool> {
        for (auto next = moved.upper_bound(folder);
             next != moved.end() && tree::isBeneath(next->first, folder); ++next)
            if (next->second.exists())
                return true;
        auto names = TRY(trees.base.names(folder));
        std::ranges::copy(trees.movedNames(folder), std::back_inserter(names));
        for (const auto& name : names)
            if (const auto path = sys::joinPath(folder, name);
                !trees.isSealed(path) && TRY(baselineOf(path)).exists())
                return true;
        return false;
    };
    for (const auto& folder : std::views::reverse(folders)) {
        auto wanted = TRY(origin(folder));
        const bool isFolder = TRY(baselineOf(folder)).isFolder();
        if (wanted.isFolder() && !isFolder && TRY(holdsAnything(folder)))
            moved[folder] = std::move(wanted);
        else if (!wanted.isFolder() && isFolder && !TRY(holdsAnything(folder)))
            moved[folder] = {};
    }
    return moved;
}

Result<Ledger> ledgerAfterExport(Trees& trees, const std::vector<Row>& rows, PastExport past, Reached reached)
{
    auto ledger = trees.context.ledger;
    auto versions = TRY(baselinesAfter(trees, originIn(trees.sandbox), rows));
    // A branch that begins from the checkout's side has nothing of an earlier one.
    if (reached == Reached::OnlyBranch && trees.toward == Toward::Checkout)
        for (const auto& [path, baseline] : ledger.baselines)
            if (baseline.ancestor && !versions.contains(path))
                versions[path] = TRY(trees.ancestor(path));
    for (const auto& [path, version] : versions) {
        const auto found = ledger.baselines.find(path);
        const auto before = found == ledger.baselines.end() ? std::nullopt : std::optional(found->second);
        Baseline after{TRY(trees.contents.store(version))};
        if (reached == Reached::OnlyBranch) {
            after.ancestor = TRY(trees.contents.store(TRY(trees.ancestor(path))));
        } else if (reached == Reached::OnlyCheckout) {
            const auto onBranch = TRY(trees.contents.store(TRY(trees.branchBaseline(path))));
            if (onBranch != after.state)
                after = {onBranch, after.state, true};
        }
        past.baselines.push_back({path, before, after});
        ledger.baselines[path] = std::move(after);
    }
    past.time = text::nowMs();
    ledger.exports.push_back(std::move(past));
    return ledger;
}

void moveDestination(Ledger& ledger, const std::string& branch)
{
    if (ledger.destination != branch)
        ledger.exports.back().formerDestination = std::exchange(ledger.destination, branch);
}

// An update since the export has moved a baseline on. The sandbox then has the user's edits, and the
// file that undo puts back is what the two have in common.
void restoreBaselines(Ledger& ledger, const PastExport& past)
{
    for (const auto& [path, before, after] : past.baselines) {
        const auto step = std::ranges::lower_bound(past.steps, path, tree::PathOrder(), &journal::Step::path);
        if (const auto now = ledger.baselines.find(path);
            now == ledger.baselines.end() || now->second != after) {
            if (step != past.steps.end() && step->path == path)
                ledger.baselines[path] = {step->before};
            else if (now != ledger.baselines.end() && !past.branches.empty())
                now->second = {now->second.ancestor.value_or(now->second.state)};
        } else if (before) {
            ledger.baselines[path] = *before;
        } else {
            ledger.baselines.erase(path);
        }
    }
}

} // namespace paddock::review
