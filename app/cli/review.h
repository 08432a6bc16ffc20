#pragma once

#include "core/client/connection.h"

#include <vector>

namespace paddock::cli {

/// What `paddock diff` and `paddock export` do. No paths means the default selection.
Result<> printPatch(client::Connection& daemon, const std::string& sandbox);
Result<> exportPaths(client::Connection& daemon, const std::string& sandbox,
                     const std::vector<std::string>& paths, bool dryRun);

} // namespace paddock::cli
