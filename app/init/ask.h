#pragma once

#include <span>

namespace paddock::init {

/// This program under the name paddock-ask. Returns its exit status.
int runAsk(std::span<char*> arguments);

} // namespace paddock::init
