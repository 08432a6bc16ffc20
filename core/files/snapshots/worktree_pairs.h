#pragma once

#include "core/files/snapshots/comparing.h"
#include "core/files/snapshots/snapshot_store.h"

namespace paddock::snapshots {

/// A worktree's files at two points. One that is new at the later point is paired with its origin.
struct WorktreePair {
    std::string path;         ///< Relative to the project.
    bool isOfProject = false; ///< And not of a repository within it.
    std::shared_ptr<tree::Layer> earlier;
    std::shared_ptr<tree::Layer> later; ///< Both are null for one that has been removed.
};

/// None unless both points are of one sandbox, and know of
/// its worktrees.
Result<std::vector<WorktreePair>> pairWorktrees(const Point& from, const Point& to,
                                                tree::LockedFiles* locked);

/// Makes the origins that comparisons need, and drops those that no snapshot needs. It follows the rules of a
/// Review's calls.
Result<> keepOrigins(const workspace::Workspace& workspace, tree::LockedFiles* locked,
                     const git_work::Inspect& inspect);

} // namespace paddock::snapshots
