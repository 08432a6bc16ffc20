#pragma once

#include "core/base/sys/process.h"
#include "core/isolation/helper/steps.h"

namespace paddock::isolation {

/// Applies the steps that need no request.
Result<> prepare(Setup& setup, Steps steps);

/// Applies the others, and between their two phases clones the process that becomes init. The first step that
/// fails ends the start. After the clone, the new process itself reports Started or Failed on the channel.
Result<sys::Child> launch(Setup setup, Steps steps);

/// Returns only if it fails.
Result<> execInit(const std::string& path);

/// Why the kernel refused a new namespace.
Error explainNamespaces(int errnum);

} // namespace paddock::isolation
