#pragma once

#include "core/files/tree/locked_files.h"

#include <string>
#include <utility>
#include <vector>

namespace paddock::tree {

/// Copies an overlay's layer that nothing is writing to, into the new folder `to`: whiteouts, opaque folders,
/// modes, times, user attributes, holes and hard links, at any depth. It follows no link, and does not sync.
/// After a failure the caller removes `to`.
///
/// `shared` may name a folder of hard links to the files of earlier copies, each named by the stat data of
/// its original. That is only a cache, which lets copies that nothing ever writes to share what has not
/// changed.
Result<> copyLayer(const std::string& from, const std::string& to, LockedFiles* locked,
                   const std::string& shared = {});

/// Drops from such a folder the files that no copy has any more.
Result<> pruneShared(const std::string& folder);

/// The names and values of the user attributes that a copy of a layer's open file or folder gets: the
/// overlay's own describe the original's inode, and only the mark of an opaque folder is among them.
Result<std::vector<std::pair<std::string, std::string>>> attributesToCopy(int file, LockedFiles* locked);

/// Afterwards, any write gives a file other times than it had before.
void awaitClockTick();

} // namespace paddock::tree
