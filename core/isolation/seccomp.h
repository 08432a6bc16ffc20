#pragma once

#include "core/launch/messages.h"

namespace paddock::isolation {

/// Installs the precompiled filter, and returns the descriptor on which paused calls arrive.
Result<sys::UniqueFd> installFilter(const launch::Launch& request);

} // namespace paddock::isolation
