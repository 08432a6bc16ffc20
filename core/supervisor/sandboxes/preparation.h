#pragma once

#include "core/supervisor/sandboxes/sandbox.h"

/// From what a caller asked for to what init is told.
namespace paddock::supervisor {

/// Fills in the project, the folder, the agent's command and the title, and refuses what cannot start.
/// With `idle` there is no main command.
Result<Spec> completeSpec(Services& services, Spec spec, const sys::Caller& caller, bool idle);

/// A command starts in the caller's folder if that is in the project, and else where the sandbox began.
/// Variables that the policy names but that are missing add sentences to `notices`.
Result<wire::Spawn> spawnRequest(const Services& services, const Sandbox& sandbox, const sys::Caller& caller,
                                 std::vector<std::string> command, bool terminal,
                                 std::vector<std::string>& notices);

} // namespace paddock::supervisor
