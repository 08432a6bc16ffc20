#pragma once

#include "core/features/pulls/github.h"
#include "core/files/git/command.h"

/// The user's local branch, held against its pull request.
namespace paddock::pulls {

/// Whether the pull request has this commit, and so all before it.
Result<bool> holds(const Gh& gh, const git::Command& git, const api::PullRequest& pull,
                   const std::string& commit);

/// For a branch that went on before anybody here knew of the squash or rebase of `merged`: a commit that
/// merges the base into `tip`, so that the next pull request shows only the new work. Empty if none is
/// needed, or if they conflict.
Result<std::string> mergeOfBase(const git::Command& git, const std::string& remote,
                                const api::PullRequest& merged, const std::string& tip);

struct Proposal {
    std::string title;
    std::string body;
};
/// From the messages of the commits that none of `known` has. A name among those need not exist.
Result<Proposal> proposalFor(const git::Command& git, const std::string& tip,
                             const std::vector<std::string>& known);

} // namespace paddock::pulls
