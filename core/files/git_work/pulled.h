#pragma once

#include "core/files/git_work/piece.h"
#include "core/files/review/trees.h"

namespace paddock::git_work {

/// False if git has surely fetched nothing in the project's repository. It asks no git.
bool mayHavePulled(const workspace::Workspace& workspace);

/// Takes the pieces of Kind::Pulled out of `pieces`, and out of `changes` the paths that are just as a pull
/// left them, and so exist on the remote.
Result<> takeOutPulled(review::Trees& trees, std::vector<Piece>& pieces, std::vector<std::string>& changes);

} // namespace paddock::git_work
