#include "core/files/snapshots/comparing.h"

#include "core/base/text/bytes.h"
#include "core/files/review/describe.h"
#include "core/files/review/lock_files.h"
#include "core/files/review/patches.h"
#include "core/files/review/plan.h"
#include "core/files/snapshots/packed_layer.h"
#include "core/files/snapshots/reading.h"
#include "core/files/snapshots/snapshot_store.h"
#include "core/files/snapshots/worktree_pairs.h"
#include "core/files/tree/direct.h"
#include "core/files/workspace/siblings.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace paddock::snapshots {
namespace {

/// The start gets an empty one, so that only what lies in an upper layer has to be looked at.
Result<std::shared_ptr<tree::Layer>> upperAt(const Point& point, tree::LockedFiles* locked)
{
    if (point.at == nowPoint)
        return tree::Layer::at(point.workspace.upper, locked);
    if (const SnapshotStore snapshotStore(point.workspace); point.at != startPoint)
        return layerOf(snapshotStore, TRY(snapshotStore.find(point.at)), locked);
    const auto empty = point.workspace.folder + "/empty";
    if (::mkdir(empty.c_str(), 0700) < 0 && errno != EEXIST)
        return failErrno("making", empty);
    return tree::Layer::at(empty, locked);
}

Result<review::Change> describeRow(review::Trees& trees, const review::Row& row)
{
    auto change = review::changeOf(row);
    change.selected = false;
    auto compared = review::compareRow(trees, row);
    if (!compared && compared.error().code() == Error::Code::Conflict)
        compared = review::Comparison{.summary = "It is being written right now"};
    auto comparison = TRY(std::move(compared));
    change.oldCount = comparison.oldCount;
    change.newCount = comparison.newCount;
    change.added = comparison.added;
    change.removed = comparison.removed;
    change.summary = std::move(comparison.summary);
    change.hunks = std::move(comparison.hunks);
    change.lock = review::lockSummaryOf(trees, row);
    return change;
}

/// Whether two layers of one sandbox's snapshots store a path as the same bytes.
Result<bool> storeTheSame(tree::Layer& earlier, tree::Layer& later, const std::string& path)
{
    auto* earlierPacked = dynamic_cast<PackedLayer*>(&earlier);
    auto* laterPacked = dynamic_cast<PackedLayer*>(&later);
    return earlierPacked && laterPacked ? earlierPacked->shares(*laterPacked, path) : false;
}

} // namespace

/// A review with no ledger, whose base is the earlier point and whose sandbox is the later one.
struct PointDiff::Sides {
    Sides(const workspace::Workspace& workspace, const std::shared_ptr<workspace::LockedFiles>& locked,
          tree::Tree earlier, tree::Tree later)
        : context(workspace, locked), trees(context, std::move(later), std::move(earlier))
    {}

    Result<std::vector<review::Row>> rows(review::Depth depth)
    {
        auto all = TRY(rowsOf(trees, TRY(scan(trees, depth))));
        std::erase_if(all, [&](const review::Row& row) {
            return (row.before.isFolder() || row.after.isFolder()) && !row.ignored &&
                   std::ranges::any_of(worktreesWithin,
                                       [&](const auto& path) { return tree::isBeneath(path, row.path); });
        });
        return all;
    }

    Result<std::vector<review::Row>> unignoredRows()
    {
        auto all = TRY(rows(review::Depth::Visible));
        std::erase_if(all, [](const review::Row& row) { return row.ignored; });
        return all;
    }

    /// With its paths from the project.
    Result<review::Change> describe(const review::Row& row)
    {
        auto change = TRY(describeRow(trees, row));
        change.path = sys::joinPath(worktree, change.path);
        if (!change.oldPath.empty())
            change.oldPath = sys::joinPath(worktree, change.oldPath);
        return change;
    }

    std::string worktree; ///< Its path from the project, or empty for the project.
    bool isOfProject = true;
    std::set<std::string> worktreesWithin; ///< Neither they nor the folders above them are changes.
    review::Context context;
    review::Trees trees;
};

PointDiff::PointDiff() = default;
PointDiff::PointDiff(PointDiff&&) noexcept = default;
PointDiff::~PointDiff() = default;

Result<PointDiff> PointDiff::between(const Point& from, const Point& to,
                                     const std::shared_ptr<workspace::LockedFiles>& locked,
                                     const std::string& scratch)
{
    if (from.workspace.project != to.workspace.project)
        return fail(Error::Code::Invalid, "the two sandboxes belong to different projects");
    auto reviewed = to.workspace;
    if (!scratch.empty())
        reviewed.folder = scratch;
    PointDiff diff;
    for (const Point* point : {&from, &to})
        diff.m_holds.push_back(TRY(SnapshotStore(point->workspace).hold()));
    const auto earlierTop = TRY(upperAt(from, locked.get()));
    const auto laterTop = TRY(upperAt(to, locked.get()));
    auto earlier = TRY(tree::Tree::ofLayers(earlierTop, from.workspace.lower, locked.get()));
    auto later = TRY(tree::Tree::ofLayers(laterTop, to.workspace.lower, locked.get()));
    Sides* sides =
        diff.m_parts
            .emplace_back(std::make_unique<Sides>(reviewed, locked, std::move(earlier), std::move(later)))
            .get();
    sides->trees.writtenLayers = 1 + from.workspace.laidOver.size();
    sides->trees.baseChanges = [&trees = sides->trees, sameBase = from.workspace.lower == to.workspace.lower](
                                   const std::string& folder) -> Result<std::vector<std::string>> {
        if (sameBase && TRY(trees.base.showsLower(folder)))
            return trees.base.topNames(folder);
        auto names = TRY(trees.base.names(folder));
        std::ranges::move(TRY(trees.sandbox.names(folder)), std::back_inserter(names));
        return names;
    };
    auto pairs = TRY(pairWorktrees(from, to, locked.get()));
    auto& worktrees = sides->worktreesWithin;
    // The files of one that git has merely forgotten are the project's.
    for (const auto& pair : pairs)
        if (pair.later ||
            (tree::isPlainPath(pair.path) && TRY(sides->trees.sandbox.find(pair.path)).mode == 0))
            worktrees.insert(pair.path);
    std::erase_if(pairs, [](const WorktreePair& pair) { return !pair.later; });
    if (from.workspace.folder == to.workspace.folder)
        sides->trees.isKnownSame = [=, &trees = sides->trees](const std::string& path) -> Result<bool> {
            return worktrees.contains(path) ||
                   (TRY(storeTheSame(*earlierTop, *laterTop, path)) &&
                    TRY(trees.base.showsLower(path)) == TRY(trees.sandbox.showsLower(path)));
        };

    for (const auto& pair : pairs) {
        auto before = TRY(tree::Tree::ofLayers(pair.earlier, {}, locked.get()));
        auto after = TRY(tree::Tree::ofLayers(pair.later, {}, locked.get()));
        auto& part = *diff.m_parts.emplace_back(
            std::make_unique<Sides>(reviewed, locked, std::move(before), std::move(after)));
        part.worktree = pair.path;
        part.isOfProject = pair.isOfProject;
        part.trees.writtenLayers = 1;
        part.trees.isKnownSame = [=, &trees = part.trees](const std::string& path) -> Result<bool> {
            // Git checks a submodule out as an empty folder, which is filled later.
            const bool isSubmodule = S_ISDIR(TRY(trees.base.find(path)).mode) &&
                                     TRY(trees.sandbox.find(path + "/.git")).mode != 0 &&
                                     TRY(trees.base.names(path)).empty();
            return isSubmodule || worktrees.contains(pair.path + '/' + path) ||
                   TRY(storeTheSame(*pair.earlier, *pair.later, path));
        };
    }
    if (scratch.empty())
        TRY(diff.addSiblings(from, to, locked));
    return diff;
}

/// One that only one of the two sandboxes has is compared with its own start.
Result<> PointDiff::addSiblings(const Point& from, const Point& to,
                                const std::shared_ptr<workspace::LockedFiles>& locked)
{
    std::map<std::string, std::pair<Point, Point>> pairs;
    for (const auto& sibling : TRY(workspace::siblingsOf(from.workspace)))
        pairs[sibling.project] = {{sibling, from.at}, {sibling, std::string(startPoint)}};
    for (const auto& sibling : TRY(workspace::siblingsOf(to.workspace))) {
        auto& pair = pairs.try_emplace(sibling.project, Point{sibling, std::string(startPoint)}, Point())
                         .first->second;
        pair.second = {sibling, to.at};
    }
    for (const auto& [folder, pair] : pairs) {
        auto own = TRY(between(pair.first, pair.second, locked));
        for (auto& part : own.m_parts) {
            part->worktree =
                sys::joinPath(workspace::siblingPath(to.workspace.project, folder), part->worktree);
            m_parts.push_back(std::move(part));
        }
    }
    return {};
}

std::pair<PointDiff::Sides*, std::string> PointDiff::locate(const std::string& path) const
{
    // One that lies in another comes after it.
    for (const auto& part : std::views::reverse(m_parts))
        if (!part->worktree.empty() && tree::isBeneath(path, part->worktree))
            return {part.get(), path.substr(part->worktree.size() + 1)};
    return {m_parts.front().get(), path};
}

Result<std::vector<review::Change>> PointDiff::changes()
{
    std::vector<review::Change> all;
    for (const auto& part : m_parts)
        for (const auto& row : TRY(part->rows(review::Depth::Whole))) {
            all.push_back(TRY(part->describe(row)));
            for (auto& hunk : all.back().hunks)
                hunk.lines = std::vector<std::string>();
        }
    std::ranges::sort(all, {}, &review::Change::path);
    return all;
}

Result<std::vector<PointDiff::Outlined>> PointDiff::outline()
{
    std::vector<Outlined> all;
    for (const auto& part : m_parts)
        for (const auto& row : TRY(part->unignoredRows())) {
            const auto change = TRY(part->describe(row));
            all.push_back(
                {change.path, change.added, change.removed, row.after.node.mtime / 1'000'000, change.lock});
        }
    std::ranges::sort(all, {}, &Outlined::path);
    return all;
}

Result<> PointDiff::forEachChange(const std::function<void(const review::Change&, const std::string&)>& visit)
{
    for (const auto& part : m_parts)
        for (const auto& row : TRY(part->unignoredRows())) {
            auto change = TRY(describeRow(part->trees, row));
            change.version = TRY(versionOf(part->trees, row));
            visit(change, part->worktree);
        }
    return {};
}

Result<review::Change> PointDiff::file(const std::string& path)
{
    const auto [part, within] = locate(path);
    for (const auto depth : {review::Depth::Visible, review::Depth::Whole}) {
        const auto rows = TRY(part->rows(depth));
        const auto row = std::ranges::find(rows, within, &review::Row::path);
        if (row != rows.end() && (!row->ignored || depth == review::Depth::Whole))
            return part->describe(*row);
    }
    return fail(Error::Code::NotFound, text::visible(path) + " is the same at both points");
}

Result<std::string> PointDiff::laterContent(const std::string& path)
{
    const auto [part, within] = locate(path);
    if (!tree::isPlainPath(within))
        return fail(Error::Code::Invalid, text::visible(path) + " is not a path inside the project");
    return part->trees.contents.read(TRY(part->trees.current(within)));
}

Result<std::string> PointDiff::patch()
{
    std::string whole;
    for (const auto& part : m_parts) {
        auto rows = TRY(part->unignoredRows());
        for (auto& row : rows) {
            row.oldPath = sys::joinPath(part->worktree, row.source());
            row.path = sys::joinPath(part->worktree, row.path);
        }
        whole += TRY(review::patchOfRows(part->trees, rows));
    }
    return whole;
}

Result<> PointDiff::replay(const workspace::Workspace& source, const workspace::Workspace& fresh,
                           const std::shared_ptr<workspace::LockedFiles>& locked,
                           const std::function<bool(const review::Change&)>& wanted)
{
    // The contents are stored on their way with `fresh`, and go with it.
    const auto points = TRY(
        between({source, std::string(startPoint)}, {source, std::string(nowPoint)}, locked, fresh.folder));
    auto layers = fresh.lower;
    layers.insert(layers.begin(), fresh.upper);
    bool isProjectChanged = false;
    for (const auto& part : points.m_parts) {
        auto& trees = part->trees;
        auto rows = part->isOfProject ? TRY(part->unignoredRows()) : std::vector<review::Row>();
        isProjectChanged = isProjectChanged || (part->worktree.empty() && !rows.empty());
        std::erase_if(rows, [&](const review::Row& row) { return !wanted(changeOf(row)); });
        if (rows.empty())
            continue;
        auto target = TRY(tree::Tree::ofLayers(layers, nullptr));
        const auto plan = TRY(
            makePlan(trees, target, rows, {.origin = review::originIn(trees.sandbox), .elsewhere = true}));
        // The agent has then gone another way in the project itself.
        if (!part->worktree.empty() && isProjectChanged && !plan.conflicts.empty())
            continue;
        const auto steps = TRY(stepsOf(trees, plan, "merge the sandbox's worktrees into its project first"));
        TRY(journal::writeIntoLayer(layers, nullptr, steps, trees.context.blobs));
    }
    return {};
}

} // namespace paddock::snapshots
