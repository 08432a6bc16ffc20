#pragma once

#include "core/files/snapshots/snapshot_store.h"

/// Putting a snapshot's Extras back. `staged` is a folder in the workspace's.
namespace paddock::snapshots {

/// Does nothing for a snapshot without a note. It does not sync.
Result<> stageExtras(const SnapshotStore& snapshotStore, const Snapshot& snapshot, const std::string& staged);
/// Moves them into the workspace's folder, whose home must not be mounted. It needs no room for their
/// content, follows no link, and can be done again after a crash.
Result<> applyExtras(const std::string& staged, const std::string& folder);

} // namespace paddock::snapshots
