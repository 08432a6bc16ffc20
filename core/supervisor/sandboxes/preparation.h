#pragma once

#include "core/isolation/wire/messages.h"
#include "core/supervisor/sandboxes/sandbox.h"
#include "core/supervisor/sandboxes/session.h"

/// From what a caller asked for to what init is told.
namespace paddock::supervisor {

/// Fills in the project, the folder, the agent's command and the title, and refuses what cannot start. It
/// reads the project, and so is for a worker.
Result<SandboxRequest> completeRequest(const Services& services, SandboxRequest request,
                                       const sys::Caller& caller);

/// For a worker too. A sandbox that `isWaking`, only for Paddock's own work, goes without its agent's hosts
/// and keys where another would be refused.
Result<StartSettings> readStartSettings(const Services& services, PolicyInputs inputs, sys::Caller caller,
                                        const std::vector<std::string>& command, bool isWaking);

struct CommandRequest {
    sys::Caller caller;
    std::vector<std::string> argv;
    session::Options options;
    /// Variables that the policy names but that are missing then add to the sandbox's notices.
    bool main = false;
    /// Has the last word on what init is told. May be empty.
    std::function<void(wire::Spawn&)> adjust;
};
/// Starts a command in the sandbox's run: in the caller's folder if that is in the project, and else where
/// the sandbox began. Fails if there is no run, or if that ends first.
void startCommand(const Services& services, const SandboxPtr& sandbox, CommandRequest request,
                  loop::Done<SessionPtr> done);

} // namespace paddock::supervisor
