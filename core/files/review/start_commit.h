#pragma once

#include "core/files/git/command.h"
#include "core/files/review/look.h"

namespace paddock::review {

/// Where in the project the repository of a checkout is, as the base has it.
struct GitFolders {
    std::string own;    ///< With HEAD and the index. Empty if the checkout is no repository.
    std::string common; ///< With the objects and branches. The same, except in a linked worktree.
};
GitFolders gitFoldersOf(Look& look, const std::string& checkout);

/// The commit of the user's that a checkout in the sandbox started from or was last updated to, or "" if it
/// had none. `git` is the user's, on their own checkout; it is given a copy of the refs that were frozen.
Result<std::string> startCommit(Look& look, const std::string& checkout, const git::Command& git);

} // namespace paddock::review
