#pragma once

#include "core/files/review/access.h"
#include "core/files/review/review.h"

#include <functional>

/// Exporting to a branch, with the user's own git and without touching their checkout or index.
/// Calls block, and count as calls on the Review.
namespace paddock::branch {

struct Request {
    review::ExportRequest changes;
    std::string name;
    std::string message; ///< Empty for that of `proposeMessage`.
    bool agentsCommits = false;
    sys::Environment environment; ///< The caller's.
    /// Gets the paths that are exported. Without it, the message only names them.
    std::function<std::string(review::Review&, const std::vector<std::string>&)> proposeMessage;
    bool isTaken = false;   ///< The branch is the destination of another sandbox.
    bool wasMerged = false; ///< A forge has said so, which the project may not know until it fetches.
    bool followsDestinations =
        false; ///< Each repository goes to its own in place of `name`, also to a checkout.
};

struct Outcome {
    review::Exported changes;
    std::string commit; ///< Empty for a dry run, or if nothing was selected.
    std::string remote; ///< Where a push would go, or empty.
    std::string note;   ///< Empty, or a sentence about what the commit went on.
    std::string name;   ///< Of the branch that has `commit`: the project's, or else the first sibling's.
};

/// Makes the branch on the commit that the sandbox started from, extends one that an export made before, or
/// begins one again that has been merged. It becomes the destination.
/// `access` is used only for the agent's commits.
Result<Outcome> exportBranch(review::Review& review, const review::Access& access, const Request& request);

/// The review's destination, or else the last branch that it has exported to, or "".
Result<std::string> ownBranch(review::Review& review);
/// `wanted`, with a number if the project has a branch of that name.
Result<std::string> unusedName(review::Review& review, const std::string& wanted);

} // namespace paddock::branch
