#pragma once

#include "core/files/review/trees.h"

/// What became of the work that was exported to branches.
namespace paddock::review {

/// The branches of the exports that are remembered, a fork's inherited ones too. The last comes first.
std::vector<std::string> branchesOf(const Ledger& ledger);
/// The first of those, or "".
std::string lastBranch(const Ledger& ledger);
/// The destination, or else the last branch.
std::string currentBranch(const Ledger& ledger);
/// What the last of those exports to a branch moved it to, or "".
std::string lastCommitOn(const Ledger& ledger, const std::string& branch);

/// Trees::ancestor() of a path whose baseline has an `ancestor`: the last export to a branch that the user's
/// checkout has since taken in, or else that ancestor.
Result<Version> lastMerged(Trees& trees, const std::string& path, const Baseline& baseline);

/// A branch that was deleted with work that neither the project's files nor another ref has, or "".
Result<std::string> lostBranch(Trees& trees);

} // namespace paddock::review
