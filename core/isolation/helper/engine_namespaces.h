#pragma once

#include "core/base/sys/result.h"

namespace paddock::isolation {

/// Makes the user namespace of the containers' engine, in which the user is uid 0 and the subordinate ids
/// follow from 1, and moves the caller into a new network namespace that it owns. It owns nothing else, so
/// the engine can make bridges in the sandbox's network, and cannot undo a mount or trace init.
Result<> enterEnginesNetwork();

} // namespace paddock::isolation
