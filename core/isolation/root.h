#pragma once

#include "core/launch/messages.h"

namespace paddock::isolation {

/// Builds a root from nothing out of the request's mounts, in this process's new mount namespace, and returns
/// it. The host's files stay reachable until enterRoot().
Result<sys::UniqueFd> buildRoot(const launch::Launch& request);

/// Makes it the root, and detaches the host's.
Result<> enterRoot(int root);

} // namespace paddock::isolation
