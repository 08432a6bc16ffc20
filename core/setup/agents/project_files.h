#pragma once

#include "core/setup/agents/profiles.h"

/// An agent reads settings from the project too. Most that name a server are overruled at each start, and a
/// project that has one of the others does not start.
namespace paddock::agents {

/// Reads the files as the agent will: through `root`, the sandbox's, in `folder` and each above it up to
/// `project`. Code::Unsupported names the file and its setting.
Result<> checkProjectFiles(const std::vector<ProjectRule>& rules, int root, const std::string& project,
                           const std::string& folder);

} // namespace paddock::agents
