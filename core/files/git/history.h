#pragma once

#include "core/files/git/command.h"

/// Questions about commits, and merges that need no checkout. Those that merge write objects, and need
/// git 2.38; to an older one, every merge is a conflict.
namespace paddock::git {

/// A commit is its own ancestor. False if git cannot tell.
bool isAncestor(const Command& git, const std::string& older, const std::string& newer);

/// What `git rev-list` prints, or nothing.
std::vector<std::string> listCommits(const Command& git, std::vector<std::string> arguments);

/// Whether `trunk` has taken in the work up to `commit`, by a merge, a squash or a rebase, whatever became
/// of it afterwards. The history of `known` holds no such merge.
bool holdsWork(const Command& git, const std::string& trunk, const std::string& commit,
               const std::vector<std::string>& known = {});

/// The newest of the last few commits of `head` that `trunk` lacks, but whose work it holds; or "".
std::string lastSquashed(const Command& git, const std::string& trunk, const std::string& head,
                         std::vector<std::string> known = {});

/// The tree of a merge, or "" if it has conflicts. `squashed` is empty, or a commit of `ours` whose work
/// `theirs` holds.
std::string mergedTree(const Command& git, const std::string& ours, std::string theirs,
                       const std::string& squashed = {});

/// A commit in the user's name, signed if they sign theirs.
Result<std::string> commitTree(const Command& git, const std::string& tree,
                               const std::vector<std::string>& parents, const std::string& message);
/// One that is only a step of a computation, and that no branch is to have.
Result<std::string> scratchCommit(const Command& git, const std::string& tree,
                                  const std::vector<std::string>& parents);

/// The remote that a push of the branch would go to, or "".
std::string pushRemoteOf(const Command& git, const std::string& branch);

} // namespace paddock::git
