#include "core/files/snapshots/operations.h"

#include "core/base/sys/cancellation.h"
#include "core/files/git_work/temporary.h"
#include "core/files/snapshots/ledgers.h"
#include "core/files/transfer/editor_copy.h"
#include "core/files/tree/layer_copy.h"

#include <cstdio>
#include <unistd.h>

namespace paddock::snapshots {
namespace {

/// A restore is decided once `ready` exists. The upper layers stay in one folder, since a folder that its
/// owner cannot write to can be renamed but not moved.
struct RestorePaths {
    explicit RestorePaths(const workspace::Workspace& workspace)
        : staged(workspace.folder + "/restore.new"), ready(workspace.folder + "/restore"),
          newUpper(workspace.upper + ".new"), oldUpper(workspace.upper + ".old")
    {}

    std::string staged;
    std::string ready;
    std::string newUpper;
    std::string oldUpper;
};

Result<> moveEntry(const std::string& from, const std::string& to)
{
    return check(::rename(from.c_str(), to.c_str()), "moving", from);
}

Result<> syncDiskOf(const std::string& folder)
{
    return check(::syncfs(TRY(sys::openFolder(folder)).get()), "syncing", folder);
}

/// Empty for the start.
Result<std::optional<Snapshot>> snapshotAt(const SnapshotStore& snapshotStore, const std::string& point)
{
    if (point == startPoint)
        return std::nullopt;
    return TRY(snapshotStore.find(point));
}

Result<> stageRestore(review::Context& context, const std::optional<Snapshot>& snapshot)
{
    const auto& workspace = context.workspace;
    const RestorePaths paths(workspace);
    const auto ledger = TRY(ledgerAt(context, snapshot ? &*snapshot : nullptr));
    TRY(storeLedger(ledger, {snapshot ? snapshot->folder : workspace.folder, workspace.folder},
                    paths.staged));
    if (snapshot) {
        TRY(tree::copyLayer(snapshot->upper(), paths.newUpper, context.locked.get(),
                            {SnapshotStore(workspace).sharedFiles(), tree::Sharing::Live::Target}));
    } else {
        TRY(sys::makeFolders(paths.newUpper));
        const auto mode = TRY(sys::statAt(AT_FDCWD, workspace.upper)).st_mode;
        TRY(check(::chmod(paths.newUpper.c_str(), (mode & 0777) | 0700), "making", paths.newUpper));
    }
    TRY(inbound::outdateCopy(workspace));
    TRY(syncDiskOf(workspace.folder));
    TRY(sys::passPointOfNoReturn());
    return moveEntry(paths.staged, paths.ready);
}

/// Any step of it can be done again.
Result<> applyRestore(const workspace::Workspace& workspace)
{
    const RestorePaths paths(workspace);
    if (sys::exists(paths.newUpper)) {
        if (sys::exists(workspace.upper))
            TRY(moveEntry(workspace.upper, paths.oldUpper));
        TRY(moveEntry(paths.newUpper, workspace.upper));
    }
    TRY(sys::removeTree(workspace.work));
    TRY(sys::makeFolders(workspace.work));
    const auto ledger = TRY(review::Ledger::load(paths.ready + "/review/ledger.json"));
    TRY(storeLedger(ledger, {paths.ready}, workspace.folder));
    TRY(syncDiskOf(workspace.folder));
    return moveEntry(paths.ready, paths.staged);
}

Result<Snapshot> fillDraft(review::Review& review, Snapshot draft, const Pause& pause)
{
    auto& context = review.context();
    const SnapshotStore snapshotStore(context.workspace);
    {
        const auto paused = TRY(pause());
        draft.bytes = TRY(tree::copyLayer(context.workspace.upper, draft.upper(), context.locked.get(),
                                          {snapshotStore.sharedFiles()}))
                          .bytes;
    }
    draft.changes = review.countChanges().value_or(0);
    TRY(storeLedger(context.ledger, {context.workspace.folder}, draft.folder));
    return snapshotStore.publish(std::move(draft));
}

} // namespace

Result<Snapshot> take(review::Review& review, const std::string& tag, Reason reason, const Pause& pause)
{
    TRY(review.context().prepare());
    const SnapshotStore snapshotStore(review.context().workspace);
    auto taken = fillDraft(review, TRY(snapshotStore.draft(tag, reason)), pause);
    if (taken)
        return taken;
    ignore(snapshotStore.dropDraft());
    return fail(taken.error().during("taking a snapshot"));
}

Result<> restore(review::Review& review, const std::string& point)
{
    auto& context = review.context();
    TRY(finishRestore(context.workspace));
    TRY(context.prepare());
    // An operation that is half undone would go on with the wrong ledger.
    TRY(context.recover());
    const auto staged = stageRestore(context, TRY(snapshotAt(SnapshotStore(context.workspace), point)));
    const auto finished = finishRestore(context.workspace);
    return staged ? finished : staged;
}

Result<> finishRestore(const workspace::Workspace& workspace)
{
    const RestorePaths paths(workspace);
    if (sys::exists(paths.ready))
        TRY(applyRestore(workspace));
    if (!sys::exists(paths.staged))
        return {};
    for (const auto& leftover : {paths.newUpper, paths.oldUpper, paths.staged})
        TRY(sys::removeTree(leftover));
    return {};
}

Result<std::size_t> fork(review::Review& review, const std::string& point, workspace::Workspaces& workspaces,
                         const std::string& id, const Pause& pause, const CopyHome& copyHome)
{
    auto& context = review.context();
    const auto& source = context.workspace;
    TRY(context.prepare());
    const auto snapshot = point == nowPoint ? std::nullopt : TRY(snapshotAt(SnapshotStore(source), point));
    std::size_t changes = 0;
    const auto fill = [&](const workspace::Workspace& fresh) -> Result<> {
        auto paused = TRY(pause());
        TRY(copyHome(source.folder, fresh.folder, context.locked.get()));
        // Its repository knows of those worktrees, as of the ones in the home.
        if (point != startPoint)
            TRY(git_work::copyTemporary(source, fresh, context.locked.get()));
        if (snapshot || point == startPoint)
            paused.reset();
        if (point == startPoint)
            return syncDiskOf(fresh.folder);
        TRY(sys::removeTree(fresh.upper));
        TRY(tree::copyLayer(snapshot ? snapshot->upper() : source.upper, fresh.upper, context.locked.get()));
        paused.reset();
        const auto ledger = ledgerForFork(snapshot ? TRY(ledgerAt(context, &*snapshot)) : context.ledger);
        TRY(storeLedger(ledger, {snapshot ? snapshot->folder : source.folder, source.folder}, fresh.folder));
        changes = review::Review(fresh, context.locked).countChanges().value_or(0);
        return syncDiskOf(fresh.folder);
    };
    TRY(workspaces.createLike(id, source.id, [&](const workspace::Workspace& fresh) -> Result<> {
        TRY(fill(fresh));
        return sys::passPointOfNoReturn();
    }));
    return changes;
}

Result<std::vector<std::string>> holdingWork(review::Review& review,
                                             const std::function<Result<bool>(review::Review&)>& hasGitWork)
{
    auto& live = review.context();
    TRY(live.prepare());
    std::vector<std::string> tags;
    for (const auto& snapshot : TRY(SnapshotStore(live.workspace).list())) {
        if (snapshot.reason == Reason::Discard)
            continue;
        auto stored = live.workspace;
        stored.folder = snapshot.folder;
        stored.upper = snapshot.upper();
        review::Review then(stored, live.locked);
        TRY(then.context().prepare());
        then.context().ledger = TRY(ledgerAt(live, &snapshot));
        if (TRY(then.work()).any() || TRY(hasGitWork(then)))
            tags.push_back(snapshot.tag);
    }
    return tags;
}

} // namespace paddock::snapshots
