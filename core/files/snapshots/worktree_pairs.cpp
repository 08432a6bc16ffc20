#include "core/files/snapshots/worktree_pairs.h"

#include "core/base/sys/files.h"
#include "core/files/snapshots/packed_layer.h"

#include <algorithm>
#include <filesystem>

namespace paddock::snapshots {
namespace {

using git_work::Worktree;

struct WorktreesAt {
    std::vector<Worktree> all;
    std::optional<Listing> files; ///< Of a snapshot.
};

Result<std::optional<WorktreesAt>> worktreesAt(const Point& point, tree::LockedFiles* locked)
{
    if (point.at == startPoint)
        return WorktreesAt();
    if (point.at == nowPoint)
        return WorktreesAt{TRY(git_work::storedWorktrees(point.workspace, locked))};
    const SnapshotStore snapshotStore(point.workspace);
    const auto snapshot = TRY(snapshotStore.find(point.at));
    if (!snapshot.worktrees)
        return std::nullopt;
    return WorktreesAt{*snapshot.worktrees, TRY(snapshotStore.filesOf(snapshot))};
}

Result<std::shared_ptr<tree::Layer>> layerOfWorktree(const workspace::Workspace& workspace,
                                                     const WorktreesAt& at, const Worktree& worktree,
                                                     tree::LockedFiles* locked)
{
    if (at.files)
        return std::make_shared<PackedLayer>(SnapshotStore(workspace).dataFolder(), *at.files,
                                             worktree.stored);
    // The sandbox could put a link in the place of any folder on the way.
    auto root = TRY(tree::Root::at(workspace.folder, locked));
    return tree::Layer::at(sys::fdPath(TRY(root.folder(worktree.stored))) + "/.", locked);
}

} // namespace

Result<std::vector<WorktreePair>> pairWorktrees(const Point& from, const Point& to, tree::LockedFiles* locked)
{
    const auto& workspace = to.workspace;
    std::vector<WorktreePair> pairs;
    if (from.workspace.folder != workspace.folder)
        return pairs;
    const auto earlier = TRY(worktreesAt(from, locked));
    const auto later = TRY(worktreesAt(to, locked));
    if (!earlier || !later)
        return pairs;
    const auto pathOf = [&](const Worktree& worktree) {
        return std::filesystem::path(worktree.files).lexically_relative(workspace.project).string();
    };
    for (const auto& worktree : earlier->all)
        if (std::ranges::count(later->all, worktree.files, &Worktree::files) == 0)
            pairs.push_back({pathOf(worktree)});
    for (const auto& worktree : later->all) {
        const auto before = std::ranges::find(earlier->all, worktree.id, &Worktree::id);
        const bool isNew = before == earlier->all.end();
        const auto origin = git_work::originFolder(workspace, worktree);
        if (worktree.id.empty() || (isNew && !sys::isFolder(origin)))
            continue;
        pairs.push_back(
            {.path = pathOf(worktree),
             .isOfProject = sys::parentPath(worktree.gitFolder) == workspace.project + "/.git/worktrees",
             .earlier = TRY(isNew ? tree::Layer::at(origin, locked)
                                  : layerOfWorktree(workspace, *earlier, *before, locked)),
             .later = TRY(layerOfWorktree(workspace, *later, worktree, locked))});
    }
    return pairs;
}

Result<> keepOrigins(const workspace::Workspace& workspace, tree::LockedFiles* locked,
                     const git_work::Inspect& inspect)
{
    auto worktrees = TRY(git_work::storedWorktrees(workspace, locked));
    std::set<std::string> needed;
    for (const auto& worktree : worktrees)
        needed.insert(worktree.id);
    std::erase_if(worktrees, [&](const Worktree& worktree) {
        return sys::isFolder(git_work::originFolder(workspace, worktree));
    });
    if (worktrees.empty())
        return {};
    const SnapshotStore snapshotStore(workspace);
    for (const auto& snapshots : {snapshotStore.list(), snapshotStore.checkpoints()})
        for (const auto& snapshot : TRY(Result(snapshots)))
            for (const auto& worktree : snapshot.worktrees.value_or(std::vector<Worktree>()))
                needed.insert(worktree.id);
    TRY(git_work::dropOriginsBut(workspace, needed));
    return git_work::checkOutOrigins(workspace, worktrees, inspect);
}

} // namespace paddock::snapshots
