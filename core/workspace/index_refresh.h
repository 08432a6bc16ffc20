#pragma once

#include "core/workspace/survey.h"

namespace paddock::workspace {

/// The git index of the checkout at `top`, made to describe the base's copies, so that git inside need
/// not read every file again. Hidden files become skip-worktree. What is no index comes back unchanged.
std::string refreshIndex(const std::string& bytes, const std::string& top, const Survey& survey);

} // namespace paddock::workspace
