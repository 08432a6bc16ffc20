#pragma once

#include "core/files/workspace/workspace.h"

/// Between runs, all that containers wrote outside their engine's store is the user's. Whatever works on a
/// stopped sandbox then needs no other ids, and neither does a run that has lost its grant.
namespace paddock::boot {

/// Where a sandbox that has had the grant keeps its images, containers and their volumes.
std::string engineStoreOf(const workspace::Workspace& workspace);

/// Makes those files the user's, and notes who had the ones in the project. Does nothing unless
/// returnToContainers() was called since.
Result<> takeFromContainers(const workspace::Workspace& workspace);
/// Before the project is mounted: gives back those that have not been replaced since.
Result<> returnToContainers(const workspace::Workspace& workspace);

} // namespace paddock::boot
