#pragma once

#include "core/files/git/command.h"
#include "core/files/tree/tree.h"

namespace paddock::workspace {

/// Writes into the ".git" of `layer` what makes the repository `below` it stand at `commit`, on no branch
/// and with no merge, rebase or the like under way. `git` is the user's, in the project.
Result<> layDetachedHead(const std::string& layer, tree::Tree& below, const git::Command& git,
                         const std::string& commit);

} // namespace paddock::workspace
