#pragma once

#include "core/files/snapshots/snapshot_store.h"

/// Putting a snapshot's Extras and worktrees back. `staged` is a folder in the workspace's.
namespace paddock::snapshots {

/// Where those of the worktrees are stored that lie outside the project.
std::vector<std::string> outsidePaths(const std::vector<git_work::Worktree>& worktrees);

/// Writes what a snapshot has of the home and the temporary folders into `to`.
Result<> unpackOutside(const SnapshotStore& snapshotStore, const Snapshot& snapshot, const std::string& to);

/// Does nothing for a snapshot without a note. It does not sync. The worktrees that `live` has now will give
/// way to the snapshot's.
Result<> stageExtras(const review::Context& live, const Snapshot& snapshot, const std::string& staged);
/// Moves them into the workspace's folder, whose home must not be mounted. It needs no room for their
/// content, follows no link, and can be done again after a crash.
Result<> applyExtras(const std::string& staged, const std::string& folder);

} // namespace paddock::snapshots
