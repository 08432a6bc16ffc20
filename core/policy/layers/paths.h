#pragma once

#include "core/policy/model/policy.h"

/// From the patterns and names in a policy to what is on this machine.
namespace paddock::layers {

/// The topmost files and folders that `patterns` match in a stack of overlay layers, top first. A pattern
/// that matches nothing adds a sentence to `notices`.
Result<std::vector<std::string>> matchingPaths(const std::vector<std::string>& layers,
                                               const std::vector<std::string>& patterns,
                                               std::vector<std::string>& notices);

/// The device nodes of the named kinds. A kind that this machine lacks adds a sentence to `notices`.
std::vector<std::string> deviceNodes(const std::vector<std::string>& names,
                                     std::vector<std::string>& notices);

} // namespace paddock::layers
