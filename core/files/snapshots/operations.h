#pragma once

#include "core/files/review/review.h"
#include "core/files/snapshots/snapshot_store.h"
#include "core/files/workspace/workspaces.h"

/// These follow the rules of a Review's calls: they block, and must not overlap with them. A cancellation
/// leaves what any other failure does.
namespace paddock::snapshots {

/// Keeps every writer away from the upper layer for as long as its result lives.
using Pause = std::function<Result<std::shared_ptr<void>>()>;

/// What a snapshot keeps for the sake of turns.
struct Extras {
    /// Files or folders of the sandbox's own home, relative to it, and never its logins. A "*" at the end
    /// matches the rest of a name.
    std::vector<std::string> homePaths;
    /// Opaque. Going to a point that has one also puts the home paths and the sandbox's worktrees back as
    /// they were, there or not, and writes the note to `turns/head` in the workspace's folder.
    std::string note;
    /// Whatever stands in their places is kept too.
    std::vector<git_work::Worktree> worktrees;
};

/// An empty tag has one chosen, as a checkpoint's always is. Taking a checkpoint may thin out old ones.
/// A failure or a crash leaves no snapshot, and harms no other.
Result<Snapshot> take(review::Review& review, const std::string& tag, Reason reason, const Pause& pause,
                      const Extras& extras = {});

/// Makes the files, baselines and Extras those of a snapshot, or of the start. No overlay must be mounted.
/// After a crash, finishRestore() leaves it as it was before, or as it would be after.
Result<> restore(review::Review& review, const std::string& point);
/// Call before a workspace's first use. Quick if there is nothing to do.
Result<> finishRestore(const workspace::Workspace& workspace);

/// Makes the workspace `id` on the same base, with the files and baselines of a snapshot, the start or now.
/// Returns how many files it has to review. `copyHome` runs while the source is paused.
using CopyHome = std::function<Result<>(const std::string& from, const std::string& to, tree::LockedFiles*)>;
Result<std::size_t> fork(review::Review& review, const std::string& point, workspace::Workspaces& workspaces,
                         const std::string& id, const Pause& pause, const CopyHome& copyHome);

/// The tags of the snapshots with work that was never exported. What was discarded is not work,
/// nor is what only checkpoints have.
/// `hasGitWork` is asked about the review of each one whose files have none. The folder that holds that
/// review's upper layer has the snapshot's worktrees, as a workspace's folder would.
Result<std::vector<std::string>> holdingWork(review::Review& review,
                                             const std::function<Result<bool>(review::Review&)>& hasGitWork);

} // namespace paddock::snapshots
