#pragma once

#include "core/base/sys/result.h"
#include "core/files/workspace/workspace.h"

namespace paddock::workspace {

/// Notes on disk that the workspace no longer hides these paths. Whoever holds it has to open it again.
Result<> noteRevealed(const Workspace& workspace, const std::vector<std::string>& paths);

/// Brings a list of hidden files, and the notices that name them, up to date with that.
void forgetHidden(std::vector<HiddenFile>& hidden, std::vector<std::string>& notices,
                  const std::vector<std::string>& paths);

} // namespace paddock::workspace
