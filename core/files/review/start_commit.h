#pragma once

#include "core/files/git/command.h"
#include "core/files/review/trees.h"

namespace paddock::review {

/// The commit of the user's that a checkout in the sandbox started from or was last updated to, or "" if it
/// had none. `git` is the user's, on their own checkout; it is given a copy of the refs that were frozen.
Result<std::string> startCommit(Trees& trees, const std::string& checkout, const git::Command& git);

} // namespace paddock::review
