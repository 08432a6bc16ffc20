#pragma once

#include "core/supervisor/sandboxes/files.h"

namespace paddock::supervisor {

/// boot::takeFromContainers(), for a sandbox that does not run. A failure is only logged, since reviews and
/// removals cope with what is left.
void takeContainersFiles(Files& files);

} // namespace paddock::supervisor
