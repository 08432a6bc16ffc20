#pragma once

#include "core/api/types/pulls.h"
#include "core/features/pulls/forge.h"
#include "core/features/pulls/gh.h"

#include <set>

/// What GitHub says of a pull request. Versions of gh and of GitHub differ, so any field may be missing.
namespace paddock::pulls {

enum class Detail { Status, Whole };

/// With Detail::Status it asks no more than its status needs.
Result<api::PullRequest> readPullRequest(const Gh& gh, const PullAddress& address, Detail detail);
/// The open one of a branch, or else its last. `head` is the branch, after "OWNER:" if it is in a fork.
Result<std::optional<api::PullRequest>> findPullRequest(const Gh& gh, const Repository& into,
                                                        const std::string& head);
Result<std::set<std::string>> commitsOf(const Gh& gh, const PullAddress& address);
/// For a check outside GitHub Actions, only what it reported on the commit `head`, which may be nothing.
Result<std::string> logOf(const Gh& gh, const PullAddress& address, const std::string& head,
                          const api::PullCheck& check);

Result<PullAddress> addressOf(const api::PullRequestStatus& status);
inline bool isOpen(const api::PullRequestStatus& status)
{
    return status.state == api::PullRequestState::Open || status.state == api::PullRequestState::Draft;
}

} // namespace paddock::pulls
