#pragma once

#include "core/files/git_work/search.h"
#include "core/supervisor/sandboxes/services.h"

namespace paddock::supervisor {

/// Runs an inspection in a sandbox of its own, which is not listed or recorded, and has no network, secret or
/// home. `searchPath` is the PATH on which the user's git is. Blocks, and can be cancelled.
Result<> inspect(Services& services, const std::string& searchPath, const git_work::Inspection& inspection);

} // namespace paddock::supervisor
