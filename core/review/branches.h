#pragma once

#include "core/review/look.h"

/// What became of the work that was exported to branches.
namespace paddock::review {

/// Whether the baseline of a path has changes that went to a branch, and that the project's file lacks.
Result<bool> isOnlyOnBranch(Look& look, const std::string& path);

/// The branch that a path last went to, or "" if that export is no longer remembered.
std::string branchOf(const Ledger& ledger, const std::string& path);

/// Whether the project still lacks each file's changes that went to this branch.
Result<bool> isUnmerged(Look& look, const std::string& branch);

/// A branch that was deleted with work that neither the project's files nor another ref has, or "".
Result<std::string> lostBranch(Look& look);

} // namespace paddock::review
