#pragma once

#include "core/files/review/access.h"
#include "core/supervisor/lifecycle/lifecycle.h"

namespace paddock::supervisor {

/// Runs on the sandbox's strand.
using AccessWork = std::function<Result<>(review::Review&, const review::Access&)>;

/// Runs work that writes into a sandbox, running or not, and then `done` on the main loop.
void withAccess(const SandboxPtr& sandbox, AccessWork work, loop::Done<> done);

/// The same for work that also runs commands there. A stopped sandbox is started for as long as it takes.
void withCommands(Services& services, Lifecycle& lifecycle, const SandboxPtr& sandbox, sys::Caller caller,
                  AccessWork work, loop::Done<> done);

} // namespace paddock::supervisor
