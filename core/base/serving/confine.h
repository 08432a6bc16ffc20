#pragma once

#include "core/base/sys/result.h"

namespace paddock::confined {

/// Leaves this process able to compute, and to read and write the descriptors that it has. Any other system
/// call fails with EPERM. It leaves no core dump, and is killed when the thread that started it ends.
Result<> confine();

} // namespace paddock::confined
