#include "core/files/snapshots/comparing.h"

#include "core/base/text/bytes.h"
#include "core/files/review/describe.h"
#include "core/files/review/patches.h"
#include "core/files/review/plan.h"
#include "core/files/snapshots/packed_layer.h"
#include "core/files/snapshots/reading.h"
#include "core/files/snapshots/snapshot_store.h"
#include "core/files/tree/direct.h"

#include <algorithm>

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
    return change;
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
        return rowsOf(trees, TRY(scan(trees, depth)));
    }

    std::vector<std::shared_ptr<void>> holds;
    review::Context context;
    review::Trees trees;
};

PointDiff::PointDiff(std::unique_ptr<Sides> sides) : m_sides(std::move(sides)) {}
PointDiff::PointDiff(PointDiff&&) noexcept = default;
PointDiff::~PointDiff() = default;

Result<PointDiff> PointDiff::between(const Point& from, const Point& to,
                                     const std::shared_ptr<workspace::LockedFiles>& locked)
{
    if (from.workspace.project != to.workspace.project)
        return fail(Error::Code::Invalid, "the two sandboxes belong to different projects");
    std::vector<std::shared_ptr<void>> holds;
    for (const Point* point : {&from, &to})
        holds.push_back(TRY(SnapshotStore(point->workspace).hold()));
    const auto earlierTop = TRY(upperAt(from, locked.get()));
    const auto laterTop = TRY(upperAt(to, locked.get()));
    auto earlier = TRY(tree::Tree::ofLayers(earlierTop, from.workspace.lower, locked.get()));
    auto later = TRY(tree::Tree::ofLayers(laterTop, to.workspace.lower, locked.get()));
    auto sides = std::make_unique<Sides>(to.workspace, locked, std::move(earlier), std::move(later));
    sides->holds = std::move(holds);
    sides->trees.writtenLayers = 1 + from.workspace.laidOver.size();
    sides->trees.baseChanges = [&trees = sides->trees, sameBase = from.workspace.lower == to.workspace.lower](
                                   const std::string& folder) -> Result<std::vector<std::string>> {
        if (sameBase && TRY(trees.base.showsLower(folder)))
            return trees.base.topNames(folder);
        auto names = TRY(trees.base.names(folder));
        std::ranges::move(TRY(trees.sandbox.names(folder)), std::back_inserter(names));
        return names;
    };
    auto* earlierPacked = dynamic_cast<PackedLayer*>(earlierTop.get());
    auto* laterPacked = dynamic_cast<PackedLayer*>(laterTop.get());
    if (earlierPacked && laterPacked && from.workspace.folder == to.workspace.folder)
        sides->trees.isKnownSame = [=, &trees = sides->trees](const std::string& path) -> Result<bool> {
            return TRY(earlierPacked->shares(*laterPacked, path)) &&
                   TRY(trees.base.showsLower(path)) == TRY(trees.sandbox.showsLower(path));
        };
    return PointDiff(std::move(sides));
}

Result<std::vector<review::Change>> PointDiff::changes()
{
    std::vector<review::Change> all;
    for (const auto& row : TRY(m_sides->rows(review::Depth::Whole))) {
        all.push_back(TRY(describeRow(m_sides->trees, row)));
        for (auto& hunk : all.back().hunks)
            hunk.lines = std::vector<std::string>();
    }
    std::ranges::sort(all, {}, &review::Change::path);
    return all;
}

Result<std::vector<PointDiff::Outlined>> PointDiff::outline()
{
    std::vector<Outlined> all;
    for (const auto& row : TRY(m_sides->rows(review::Depth::Visible))) {
        if (row.ignored)
            continue;
        const auto change = TRY(describeRow(m_sides->trees, row));
        all.push_back({row.path, change.added, change.removed, row.after.node.mtime / 1'000'000});
    }
    std::ranges::sort(all, {}, &Outlined::path);
    return all;
}

Result<> PointDiff::forEachChange(const std::function<void(const review::Change&)>& visit)
{
    for (const auto& row : TRY(m_sides->rows(review::Depth::Visible))) {
        if (row.ignored)
            continue;
        auto change = TRY(describeRow(m_sides->trees, row));
        change.version = TRY(versionOf(m_sides->trees, row));
        visit(change);
    }
    return {};
}

Result<review::Change> PointDiff::file(const std::string& path)
{
    for (const auto depth : {review::Depth::Visible, review::Depth::Whole}) {
        const auto rows = TRY(m_sides->rows(depth));
        const auto row = std::ranges::find(rows, path, &review::Row::path);
        if (row != rows.end() && (!row->ignored || depth == review::Depth::Whole))
            return describeRow(m_sides->trees, *row);
    }
    return fail(Error::Code::NotFound, text::visible(path) + " is the same at both points");
}

Result<std::string> PointDiff::laterContent(const std::string& path)
{
    if (!tree::isPlainPath(path))
        return fail(Error::Code::Invalid, text::visible(path) + " is not a path inside the project");
    return m_sides->trees.contents.read(TRY(m_sides->trees.current(path)));
}

Result<std::string> PointDiff::patch()
{
    auto rows = TRY(m_sides->rows(review::Depth::Visible));
    std::erase_if(rows, [](const review::Row& row) { return row.ignored; });
    return review::patchOfRows(m_sides->trees, rows);
}

Result<> PointDiff::replay(const workspace::Workspace& source, const workspace::Workspace& fresh,
                           const std::shared_ptr<workspace::LockedFiles>& locked,
                           const std::function<bool(const review::Change&)>& wanted)
{
    // The contents are then stored on their way with `fresh`, and go with it.
    workspace::Workspace read = source;
    read.folder = fresh.folder;
    const auto points = TRY(between({read, std::string(startPoint)}, {read, std::string(nowPoint)}, locked));
    auto& trees = points.m_sides->trees;
    auto rows = TRY(points.m_sides->rows(review::Depth::Visible));
    std::erase_if(rows, [&](const review::Row& row) { return row.ignored || !wanted(changeOf(row)); });
    if (rows.empty())
        return {};
    auto layers = fresh.lower;
    layers.insert(layers.begin(), fresh.upper);
    auto target = TRY(tree::Tree::ofLayers(layers, nullptr));
    const auto plan =
        TRY(makePlan(trees, target, rows, {.origin = review::originIn(trees.sandbox), .elsewhere = true}));
    return journal::writeIntoLayer(layers, nullptr, TRY(stepsOf(trees, plan, {})), trees.context.blobs);
}

} // namespace paddock::snapshots
