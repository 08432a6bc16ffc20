#pragma once

#include "core/api/types/pulls.h"
#include "core/features/pulls/forge.h"
#include "core/features/pulls/gh.h"
#include "core/files/git/command.h"

namespace paddock::pulls {

struct Remote {
    std::string name;
    std::optional<Repository> repository;
};

/// Where a branch is pushed, and where its pull request goes. It is read from the user's repository alone.
struct Route {
    static Result<Route> of(const git::Command& git, const sys::Environment& environment,
                            const api::PullRoute& wanted);

    std::vector<Remote> remotes;
    std::string branch;
    Remote from; ///< It has no name if git does not say which.
    Remote into;
    std::string base; ///< Empty for the repository's default branch.

    /// The branch as gh wants it named.
    std::string head() const;
    /// Code::Unsupported says why the pull request cannot be opened with gh.
    Result<Gh> gh(const std::string& project, const sys::Environment& environment) const;
};

} // namespace paddock::pulls
