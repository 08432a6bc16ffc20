#pragma once

#include "core/supervisor/sandboxes/boot_job.h"
#include "core/supervisor/sandboxes/preparation.h"

#include "core/policy/model/settings.h"
#include "core/setup/agents/home_files.h"
#include "core/setup/agents/profiles.h"

/// What an agent's profile does to a sandbox, at each stage of a start. Without an agent, nothing.
namespace paddock::supervisor {

/// Turns the words that the user gave, or the task, into the agent's command.
Result<> chooseAgentCommand(const Services& services, SandboxRequest& request, const sys::Caller& caller);

/// Settles where the agent sends its prompts and keys in the run that is about to begin, and gives `caller`
/// the keys that the user keeps in their settings. See readStartSettings() for `isWaking`.
Result<> routeAgentForStart(const Services& services, PolicyInputs& inputs, sys::Caller& caller,
                            const std::vector<std::string>& command, bool isWaking);
/// Those that lead the agent to its gateway and its model.
void addAgentVariables(const Sandbox& sandbox, sys::Environment& environment);

/// Puts the profile's hosts, keys and variables beneath the other layers.
Result<> addAgentLayer(const Services& services, const PolicyInputs& inputs,
                       std::vector<policy::Settings>& layers);

/// On the worker, before the root is built: adds the profile's files in /etc.
Result<> addAgentSystemFiles(const Services& services, const BootJob& job, const rootfs::Request& root);
/// On the worker, once the root is built: fills the home, and adds notices about what stayed out.
Result<> syncAgentHome(const Services& services, const BootJob& job, const agents::HomeFiles& home,
                       Booted& booted);

/// A further task in the sandbox's own conversation, with `arguments` for the agent. It is for a worker.
Result<std::vector<std::string>> commandForTask(const Services& services, const PolicyInputs& inputs,
                                                const StoredSandbox& stored, const std::string& task,
                                                const std::vector<std::string>& arguments,
                                                const sys::Caller& caller);

/// The profile, if `program` is the sandbox's agent.
std::optional<agents::Profile> profileOfProgram(const Services& services, const Spec& spec,
                                                const std::string& program);
/// Just before a command starts: makes its prompt an argument if it can be, or notes that it is a task.
Result<> adaptToAgent(const Services& services, const StoredSandbox& stored, CommandRequest& request);

/// What "start again" runs, with its secrets masked: the sandbox's own conversation if it has one.
std::vector<std::string> commandToRestart(const StoredSandbox& stored);

} // namespace paddock::supervisor
