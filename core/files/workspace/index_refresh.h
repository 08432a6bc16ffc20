#pragma once

#include "core/files/git/index.h"
#include "core/files/workspace/survey.h"

namespace paddock::workspace {

/// Makes the git index of the checkout at `top` describe the base's copies, so that git inside need
/// not read every file again. Hidden files become skip-worktree.
void refreshIndex(git::Index& index, const std::string& top, const Survey& survey);

} // namespace paddock::workspace
