#pragma once

#include "core/base/sys/result.h"
#include "core/files/workspace/workspace.h"

namespace paddock::workspace {

/// The commit that `options.from` names in the project. Code::Invalid if there is none.
Result<std::string> findCommit(const std::string& project, const Options& options);

/// Makes the workspace's first lower layer, which turns the base below it into a clean checkout of the
/// commit in `options.from`. Ignored files stay, so builds are warm; submodules stay as they are.
Result<> layCommit(const Workspace& workspace);

} // namespace paddock::workspace
