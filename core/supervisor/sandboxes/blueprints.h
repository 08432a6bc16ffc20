#pragma once

#include "core/policy/model/policy.h"
#include "core/policy/model/settings.h"
#include "core/supervisor/sandboxes/services.h"
#include "core/supervisor/sandboxes/stored_sandbox.h"

/// What a blueprint changes in a start. Each of these does nothing for a sandbox that has none.
namespace paddock::supervisor {

/// Whether the sandbox is one that runs a blueprint's set-up.
bool isSetUp(const Spec& spec);

/// Adds the blueprint's settings to the project's.
Result<> addBlueprintLayers(const Services& services, const Spec& spec,
                            std::vector<policy::Settings>& layers);

/// Has a new workspace show what set-up wrote in the project.
void layBlueprintOver(const Services& services, const Spec& spec, workspace::Options& options);

/// Adds the image, what set-up wrote outside the project, and the repositories. It blocks.
Result<> addBlueprintToRoot(const Services& services, const Spec& spec, policy::WorkspaceMode workspace,
                            const std::string& projectKey, rootfs::Request& root,
                            std::vector<std::string>& notices);

/// Fits a command and its environment to the image and to what set-up installed.
void adaptToBlueprint(const Spec& spec, const sys::Caller& caller, std::vector<std::string>& argv,
                      sys::Environment& environment);

} // namespace paddock::supervisor
