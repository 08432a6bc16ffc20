#pragma once

#include "core/boot/instance.h"
#include "core/supervisor/sandbox.h"

/// From what a caller asked for to what the helper and init are told. Nothing here changes any state.
namespace paddock::supervisor {

/// Fills in the project, the folder, the agent's command and the title, and refuses what cannot start.
/// With `idle` there is no main command.
Result<Spec> completeSpec(const Services& services, Spec spec, const rootfs::Caller& caller, bool idle);

Result<policy::NetworkRules> networkRules(const Spec& spec);
workspace::Options workspaceOptions(const Services& services, const Spec& spec, const rootfs::Caller& caller);
/// Lacks only the workspace's mount.
boot::Request bootRequest(const Services& services, const Spec& spec, const rootfs::Caller& caller, const std::string& program);
launch::Mount workspaceMount(const workspace::Workspace& workspace, Keep keep);

/// A command starts in the caller's folder if that is in the project, and else where the sandbox began.
launch::Spawn spawnRequest(const Services& services, const Spec& spec, const rootfs::Caller& caller,
                           std::vector<std::string> command, bool terminal);

} // namespace paddock::supervisor
