#pragma once

#include "core/files/git_work/checkouts.h"
#include "core/files/git_work/piece.h"

namespace paddock::git_work {

/// Sets each piece's `changes` and `isWork`. A change exists elsewhere if the project has it, if it was
/// exported or discarded, or if the sandbox's own review shows it. `pending` are the paths of that review's
/// changes, and `live` is the workspace whose pieces may have been exported.
Result<> judge(review::Trees& trees, const workspace::Workspace& live, const Checkouts& checkouts,
               const std::vector<std::string>& pending, std::vector<Piece>& pieces);

} // namespace paddock::git_work
