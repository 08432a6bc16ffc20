#pragma once

#include "core/base/sys/files.h"
#include "core/files/workspace/workspace.h"

namespace paddock::workspace {

/// What is stored about a workspace. It holds no path of the state folder, which can therefore move.
struct Metadata {
    Workspace workspace;             ///< Without its folders.
    std::vector<std::string> layers; ///< The shared ones, by name.
};

/// One that replaces another has to be synced.
Result<> saveMetadata(const std::string& folder, const Metadata& metadata,
                      sys::Durability durability = sys::Durability::Unsynced);
Result<Metadata> loadMetadata(const std::string& folder);

/// A workspace's private lower layer: all there is in an empty one, or another commit's files.
constexpr const char* ownLayer = "/lower";
/// Gives a workspace that has its `folder` the others. `root` is that of its Workspaces.
void locate(Workspace& workspace, const std::vector<std::string>& layers, const std::string& root);

} // namespace paddock::workspace
