#pragma once

#include "core/files/review/trees.h"
#include "core/files/snapshots/snapshot_store.h"

/// Reading a workspace away from its own strand. Nothing here recovers, tidies or writes.
namespace paddock::snapshots {

/// The workspace's base under `upper`, or alone if that is empty.
Result<tree::Tree> treeOf(const workspace::Workspace& workspace, const std::string& upper,
                          tree::LockedFiles* locked);

/// A snapshot's upper layer.
Result<std::shared_ptr<tree::Layer>> layerOf(const SnapshotStore& snapshotStore, const Snapshot& snapshot,
                                             tree::LockedFiles* locked);
/// The workspace's files as a snapshot has them.
Result<tree::Tree> treeAt(const workspace::Workspace& workspace, const Snapshot& snapshot,
                          tree::LockedFiles* locked);

/// Those of the changed `paths` that `other` has changed too, in another way, and has not yet exported.
Result<std::vector<std::string>> changedInBoth(review::Context& own, const workspace::Workspace& other,
                                               const std::vector<std::string>& paths);

} // namespace paddock::snapshots
