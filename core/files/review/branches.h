#pragma once

#include "core/files/review/trees.h"

/// What became of the work that was exported to branches.
namespace paddock::review {

/// Whether the baseline of a path has changes that went to a branch, and that the project's file lacks.
Result<bool> isOnlyOnBranch(Trees& trees, const std::string& path);

/// Whether the history of the user's checkout has taken in what went to a branch from this path, by a merge,
/// a squash or a rebase, whatever became of the file afterwards. `older` is the path before that work.
/// False if git cannot tell.
Result<bool> wasMerged(Trees& trees, const std::string& path, const Version& older, const Version& exported);

/// The branch that a path last went to, or "" if that export is no longer remembered.
std::string branchOf(const Ledger& ledger, const std::string& path);

/// Whether the project still lacks each file's changes that went to this branch.
Result<bool> isUnmerged(Trees& trees, const std::string& branch);

/// A branch that was deleted with work that neither the project's files nor another ref has, or "".
Result<std::string> lostBranch(Trees& trees);

} // namespace paddock::review
