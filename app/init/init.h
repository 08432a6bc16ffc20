#pragma once

#include "core/base/sys/result.h"

namespace paddock::init {

/// PID 1: starts commands for the daemon and reaps orphans. The sandbox ends when this returns.
Result<> runInit();

} // namespace paddock::init
