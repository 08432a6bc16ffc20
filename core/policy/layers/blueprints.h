#pragma once

#include "core/policy/model/blueprint.h"

/// Finds a blueprint among the layers of settings and those that Paddock ships, and applies it.
namespace paddock::layers {

using BlueprintPtr = std::shared_ptr<const policy::Blueprint>;

/// Sorted by name. Of several with one name, that of the highest layer counts.
std::vector<BlueprintPtr> knownBlueprints(const std::vector<policy::Settings>& layers);

/// The blueprint, after everything that it extends. Code::Invalid for an unknown name or a cycle.
Result<std::vector<BlueprintPtr>> blueprintChain(const std::vector<policy::Settings>& layers,
                                                 const std::string& name);

enum class Phase { Work, SetUp };
/// Puts what the blueprint says on top of `layers`, which do not yet hold the command line's.
Result<> applyBlueprint(std::vector<policy::Settings>& layers, const std::string& name, Phase phase);

/// A Dockerfile of the project. No link leads it elsewhere.
Result<std::string> readDockerfile(const std::string& project, const std::string& path);
/// Makes the Dockerfiles that a repository's settings name part of their text and digest, and so of the
/// user's trust.
Result<> sealDockerfiles(policy::Settings& settings, const std::string& project);
/// Takes them out of a text that was stored after sealDockerfiles().
void recallDockerfiles(policy::Settings& settings);

} // namespace paddock::layers
