#include "core/files/snapshots/operations.h"

#include "core/base/sys/cancellation.h"
#include "core/files/git_work/temporary.h"
#include "core/files/snapshots/extras.h"
#include "core/files/snapshots/ledgers.h"
#include "core/files/snapshots/packing.h"
#include "core/files/snapshots/reading.h"
#include "core/files/snapshots/unpacking.h"
#include "core/files/transfer/editor_copy.h"
#include "core/files/tree/layer_copy.h"
#include "core/files/workspace/siblings.h"

#include <algorithm>
#include <cstdio>
#include <unistd.h>

namespace paddock::snapshots {
namespace {

/// Thinning reads every listing, so it waits until there may be something to gain.
constexpr std::uint64_t thinEvery = 8;
constexpr std::uint64_t thinAfterBytes = 16 << 20;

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

Result<> unpackUpper(const review::Context& context, const Snapshot& snapshot, const std::string& to,
                     const LeaveOut& leaveOut = {})
{
    const SnapshotStore snapshotStore(context.workspace);
    const auto files = TRY(snapshotStore.filesOf(snapshot));
    if (!files)
        return tree::copyLayer(snapshot.upper(), to, context.locked.get());
    Packs packs(snapshotStore.dataFolder());
    return unpack(packs, *files->find(upperName), to, leaveOut);
}

Result<> stageRestore(review::Context& context, const std::optional<Snapshot>& snapshot)
{
    const auto& workspace = context.workspace;
    const RestorePaths paths(workspace);
    const auto ledger = TRY(ledgerForRestore(context, snapshot ? &*snapshot : nullptr));
    TRY(storeLedger(ledger, {snapshot ? snapshot->folder : workspace.folder, workspace.folder},
                    paths.staged));
    if (snapshot) {
        TRY(unpackUpper(context, *snapshot, paths.newUpper));
        TRY(stageExtras(context, *snapshot, paths.staged));
    } else {
        TRY(sys::makeFolders(paths.newUpper));
        const auto mode = TRY(sys::statAt(AT_FDCWD, workspace.upper)).st_mode;
        TRY(check(::chmod(paths.newUpper.c_str(), (mode & 0777) | 0700), "making", paths.newUpper));
    }
    return inbound::outdateCopy(workspace);
}

/// The project's rename decides for its siblings too.
Result<> decideRestore(review::Context& context, const std::optional<Snapshot>& snapshot,
                       const std::string& point)
{
    TRY(stageRestore(context, snapshot));
    for (auto* sibling : TRY(context.siblings())) {
        auto& other = sibling->context();
        TRY(other.prepare());
        TRY(stageRestore(other, TRY(snapshotAt(SnapshotStore(other.workspace), point))));
    }
    TRY(syncDiskOf(context.workspace.folder));
    TRY(sys::passPointOfNoReturn());
    const RestorePaths paths(context.workspace);
    return moveEntry(paths.staged, paths.ready);
}

/// Any step of it can be done again.
Result<> applyRestore(const workspace::Workspace& workspace)
{
    const RestorePaths paths(workspace);
    if (TRY(isThere(paths.newUpper))) {
        if (TRY(isThere(workspace.upper)))
            TRY(moveEntry(workspace.upper, paths.oldUpper));
        TRY(moveEntry(paths.newUpper, workspace.upper));
    }
    TRY(sys::removeTree(workspace.work));
    TRY(sys::makeFolders(workspace.work));
    TRY(applyExtras(paths.ready, workspace.folder));
    const auto ledger = TRY(review::Ledger::load(paths.ready + "/review/ledger.json"));
    TRY(storeLedger(ledger, {paths.ready}, workspace.folder));
    TRY(syncDiskOf(workspace.folder));
    return moveEntry(paths.ready, paths.staged);
}

Result<Selection> selectionOf(const Snapshot& snapshot)
{
    auto selection = TRY(Selection::ofHome(snapshot.homePaths));
    selection.add(upperName);
    if (snapshot.worktrees)
        for (auto& path : outsidePaths(*snapshot.worktrees))
            selection.add(std::move(path));
    return selection;
}

/// Restored files have new stat data. Noting that now saves the next snapshot from reading them all.
Result<> noteRestored(const review::Context& context, const Snapshot& snapshot)
{
    const SnapshotStore snapshotStore(context.workspace);
    const auto files = TRY(snapshotStore.filesOf(snapshot));
    if (!files)
        return {};
    const Packing packing{.folder = context.workspace.folder,
                          .selection = TRY(selectionOf(snapshot)),
                          .locked = context.locked.get(),
                          .earlier = *files,
                          .isUnpacked = true};
    Packs packs(snapshotStore.dataFolder());
    PackWriter writer(snapshotStore.dataFolder());
    const auto listing = TRY(pack(packing, packs, writer));
    TRY(writer.sync());
    return snapshotStore.setBasis(listing);
}

/// A sibling's part of a draft.
class SiblingDraft {
public:
    static Result<SiblingDraft> begin(review::Context& context, const Snapshot& whole)
    {
        TRY(context.prepare());
        SiblingDraft part;
        part.m_context = &context;
        part.m_draft.folder = sys::joinPath(whole.folder, placeOfSibling(context.workspace));
        part.m_earlier = SnapshotStore(context.workspace).basis();
        return part;
    }

    Result<> packFiles(Packs& packs, PackWriter& writer)
    {
        Packing packing{
            .folder = m_context->workspace.folder, .locked = m_context->locked.get(), .earlier = m_earlier};
        packing.selection.add(upperName);
        m_files = TRY(pack(packing, packs, writer));
        return {};
    }

    Result<> save() const
    {
        TRY(sys::makeFolders(m_draft.folder));
        TRY(shareLedger(*m_context, m_draft));
        TRY(sys::replaceFile(m_draft.folder + "/files", m_files));
        return syncPath(sys::parentPath(m_draft.folder));
    }

private:
    review::Context* m_context = nullptr;
    Snapshot m_draft;
    Listing m_earlier;
    std::string m_files;
};

/// Gives a fork's siblings the files and baselines of the source's.
Result<> forkSiblings(review::Context& source, const std::string& point, const workspace::Workspace& fork)
{
    const auto copies = TRY(workspace::siblingsOf(fork));
    for (std::size_t at = 0; auto* sibling : TRY(source.siblings())) {
        auto& context = sibling->context();
        const auto& from = context.workspace;
        const auto& fresh = copies.at(at++);
        TRY(context.prepare());
        const auto snapshot = point == nowPoint ? std::nullopt : TRY(snapshotAt(SnapshotStore(from), point));
        TRY(sys::removeTree(fresh.upper));
        TRY(snapshot ? unpackUpper(context, *snapshot, fresh.upper)
                     : tree::copyLayer(from.upper, fresh.upper, context.locked.get()));
        const auto ledger = ledgerForFork(snapshot ? TRY(ledgerAt(context, &*snapshot)) : context.ledger);
        TRY(storeLedger(ledger, {snapshot ? snapshot->folder : from.folder, from.folder}, fresh.folder));
    }
    return {};
}

Result<Snapshot> fillDraft(review::Review& review, Snapshot draft, const Pause& pause, const Extras& extras)
{
    auto& context = review.context();
    const SnapshotStore snapshotStore(context.workspace);
    draft.homePaths = extras.homePaths;
    draft.note = extras.note;
    Packing packing{
        .folder = context.workspace.folder, .locked = context.locked.get(), .earlier = snapshotStore.basis()};
    Packs packs(snapshotStore.dataFolder());
    PackWriter writer(snapshotStore.dataFolder());
    std::vector<SiblingDraft> siblings;
    for (auto* sibling : TRY(context.siblings()))
        siblings.push_back(TRY(SiblingDraft::begin(sibling->context(), draft)));
    auto paused = TRY(pause());
    if (!extras.note.empty()) {
        draft.worktrees = TRY(git_work::storedWorktrees(context.workspace, context.locked.get()));
        for (const auto& replaced : extras.worktrees)
            if (std::ranges::count(*draft.worktrees, replaced.stored, &git_work::Worktree::stored) == 0)
                draft.worktrees->push_back({.files = replaced.files, .stored = replaced.stored});
    }
    packing.selection = TRY(selectionOf(draft));
    const auto files = TRY(pack(packing, packs, writer));
    for (auto& sibling : siblings)
        TRY(sibling.packFiles(packs, writer));
    paused.reset();
    TRY(writer.sync());
    for (const auto& sibling : siblings)
        TRY(sibling.save());
    draft.bytes = writer.added();
    if (draft.reason != Reason::Turn)
        draft.changes = review.countChanges().value_or(0);
    TRY(shareLedger(context, draft));
    return snapshotStore.publish(std::move(draft), files);
}

/// Unpacks a snapshot's files for a search for work, which needs a folder that can be mounted. It goes
/// without new ignored folders that hold no repository, such as installed packages.
Result<> unpackForSearch(review::Context& live, const Snapshot& snapshot, const review::Ledger& ledger,
                         const std::string& to)
{
    auto stored = live.workspace;
    stored.folder = snapshot.folder;
    review::Context then(stored, live.locked);
    TRY(then.prepare());
    then.ledger = ledger;
    review::Trees trees(then, TRY(treeAt(live.workspace, snapshot, live.locked.get())),
                        TRY(treeOf(live.workspace, {}, live.locked.get())));
    const bool hasWorktrees = TRY(trees.sandbox.find(".git/worktrees")).mode != 0;
    Packs packs(SnapshotStore(live.workspace).dataFolder());
    std::string searched;
    TRY(unpackUpper(live, snapshot, to, [&](const std::string& path, const Entry& folder) -> Result<bool> {
        if (hasWorktrees || (!searched.empty() && tree::isBeneath(path, searched)) || trees.isSealed(path) ||
            TRY(trees.baseline(path)).exists() || !trees.isIgnored(path, true))
            return false;
        searched = path;
        bool hasRepository = false;
        TRY(packs.walk(TRY(packs.listing(folder.data)), [&](const Entry& entry) {
            hasRepository = hasRepository || entry.name == ".git" || entry.name == "HEAD";
            return !hasRepository;
        }));
        return !hasRepository;
    }));
    return trees.judged();
}

Result<bool> holdsWork(review::Context& live, const Snapshot& snapshot,
                       const std::function<Result<bool>(review::Review&)>& hasGitWork)
{
    const SnapshotStore snapshotStore(live.workspace);
    auto ledger = TRY(ledgerAt(live, &snapshot));
    auto stored = live.workspace;
    stored.folder = snapshot.folder;
    stored.upper = snapshot.upper();
    if (TRY(snapshotStore.filesOf(snapshot))) {
        stored.upper = sys::joinPath(snapshotStore.draftFolder(), upperName);
        TRY(snapshotStore.dropDraft());
        TRY(sys::makeFolders(snapshotStore.draftFolder()));
        TRY(unpackForSearch(live, snapshot, ledger, stored.upper));
        if (snapshot.worktrees && !outsidePaths(*snapshot.worktrees).empty())
            TRY(unpackOutside(snapshotStore, snapshot, snapshotStore.draftFolder()));
    }
    review::Review then(stored, live.locked);
    TRY(then.context().prepare());
    then.context().ledger = std::move(ledger);
    return TRY(then.work()).any() || TRY(hasGitWork(then));
}

} // namespace

Result<Snapshot> take(review::Review& review, const std::string& tag, Reason reason, const Pause& pause,
                      const Extras& extras)
{
    TRY(review.context().prepare());
    const SnapshotStore snapshotStore(review.context().workspace);
    auto taken = fillDraft(review, TRY(snapshotStore.draft(tag, reason)), pause, extras);
    if (!taken) {
        ignore(snapshotStore.dropDraft());
        return fail(taken.error().during("taking a snapshot"));
    }
    if (reason == Reason::Turn && (taken->number % thinEvery == 0 || taken->bytes >= thinAfterBytes))
        ignore(snapshotStore.thin());
    return taken;
}

Result<> restore(review::Review& review, const std::string& point)
{
    auto& context = review.context();
    TRY(finishRestore(context.workspace));
    TRY(context.prepare());
    // An operation that is half undone would go on with the wrong ledger.
    TRY(context.recover());
    const auto snapshot = TRY(snapshotAt(SnapshotStore(context.workspace), point));
    const auto staged = decideRestore(context, snapshot, point);
    const auto finished = finishRestore(context.workspace);
    if (staged && finished && snapshot)
        ignore(noteRestored(context, *snapshot));
    return staged ? finished : staged;
}

Result<> finishRestore(const workspace::Workspace& workspace)
{
    const RestorePaths paths(workspace);
    const auto siblings = TRY(workspace::siblingsOf(workspace));
    if (TRY(isThere(paths.ready))) {
        for (const auto& sibling : siblings)
            if (const RestorePaths others(sibling); TRY(isThere(others.staged)))
                TRY(moveEntry(others.staged, others.ready));
        TRY(applyRestore(workspace));
    }
    for (const auto& sibling : siblings)
        TRY(finishRestore(sibling));
    if (!TRY(isThere(paths.staged)))
        return {};
    for (const auto& leftover : {paths.newUpper, paths.newUpper + ".links", paths.oldUpper, paths.staged})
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
        TRY(forkSiblings(context, point, fresh));
        TRY(sys::removeTree(fresh.upper));
        if (snapshot) {
            TRY(unpackUpper(context, *snapshot, fresh.upper));
            const auto staged = RestorePaths(fresh).staged;
            TRY(stageExtras(context, *snapshot, staged));
            TRY(applyExtras(staged, fresh.folder));
            TRY(sys::removeTree(staged));
        } else {
            TRY(tree::copyLayer(source.upper, fresh.upper, context.locked.get()));
        }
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
        const auto holds = holdsWork(live, snapshot, hasGitWork);
        ignore(sys::removeTree(SnapshotStore(live.workspace).draftFolder()));
        if (TRY(Result<bool>(holds)))
            tags.push_back(snapshot.tag);
    }
    return tags;
}

} // namespace paddock::snapshots
