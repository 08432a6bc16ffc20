#pragma once

#include "core/supervisor/sandboxes/boot_job.h"

#include "core/policy/model/settings.h"
#include "core/setup/agents/home_files.h"

/// What an agent's profile does to a sandbox, at each stage of a start. Without an agent, nothing.
namespace paddock::supervisor {

/// Turns the words that the user gave, or the task, into the agent's command.
Result<> chooseAgentCommand(const Services& services, Spec& spec, const sys::Caller& caller, bool idle);

/// layersFor() a run that is about to begin. First it settles where the agent sends its prompts and keys in
/// that run, and gives `caller` the keys that the user keeps in their settings. A sandbox that `isWaking`,
/// only for Paddock's own work, goes without hosts and keys where another would be refused.
Result<std::vector<policy::Settings>> layersForStart(Services& services, Spec& spec, sys::Caller& caller,
                                                     const std::vector<std::string>& command, bool isWaking);
/// Those that lead the agent to its gateway and its model.
void addAgentVariables(const Sandbox& sandbox, sys::Environment& environment);

/// Puts the profile's hosts, keys and variables beneath the other layers.
Result<> addAgentLayer(const Services& services, const Spec& spec, std::vector<policy::Settings>& layers);

/// On the worker, before the root is built: adds the profile's files in /etc.
Result<> addAgentSystemFiles(const Services& services, const BootJob& job, const rootfs::Request& root);
/// On the worker, once the root is built: fills the home, and adds notices about what stayed out.
Result<> furnishAgentHome(const Services& services, const BootJob& job, const agents::HomeFiles& home,
                          Booted& booted);

/// A further task in the sandbox's own conversation, with `arguments` for the agent.
Result<std::vector<std::string>> commandForTask(Services& services, const StoredSandbox& record,
                                                const std::string& task,
                                                const std::vector<std::string>& arguments,
                                                const sys::Caller& caller);

/// What "start again" runs, with its secrets masked: the sandbox's own conversation if it has one.
std::vector<std::string> commandToRestart(const StoredSandbox& record);

} // namespace paddock::supervisor
