#pragma once

#include "core/features/pulls/branches.h"
#include "core/features/pulls/route.h"
#include "core/files/review/review.h"

namespace paddock::pulls {

/// The steps of pull.open, in order. They block. Those that take a review belong on the sandbox's strand, and
/// the others, which wait for the forge, do not.
class Opening {
public:
    Opening(api::PullOpen request, std::string project, std::optional<api::PullRequestStatus> known);

    /// `destination` is the sandbox's, or empty.
    Result<> chooseBranch(review::Review& review, const std::string& destination);
    Result<> lookForPullRequest();
    Result<> push(review::Review& review);
    Result<> open();

    const api::PullOpen::Reply& reply() const { return m_reply; }
    /// Whether the remote's branch has moved.
    bool hasPushed() const { return m_hasPushed; }

private:
    Result<std::optional<api::PullRequest>> find(const Gh& gh) const;
    Result<PullAddress> create(const Gh& gh, const git::Command& git, const Repository& into) const;
    /// Goes on without gh if that is what the error says, and else fails with it.
    Result<> doWithoutGh(const Error& error);

    api::PullOpen m_request;
    std::string m_project;
    std::optional<api::PullRequestStatus> m_known;
    Route m_route;
    std::optional<Gh> m_gh;
    std::optional<api::PullRequest> m_last;
    bool m_isOver = false; ///< m_last has ended, and the branch has nothing more.
    bool m_hasPushed = false;
    std::string m_pushOutput;
    api::PullOpen::Reply m_reply;
};

} // namespace paddock::pulls
