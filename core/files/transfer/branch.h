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
};

struct Outcome {
    review::Exported changes;
    std::string commit; ///< Empty for a dry run, or if nothing was selected.
    std::string remote; ///< Where a push would go, or empty.
};

/// Makes the branch on the commit that the sandbox started from, or extends one that it made before.
/// `access` is used only for the agent's commits.
Result<Outcome> exportBranch(review::Review& review, const review::Access& access, const Request& request);

struct Pushed {
    std::string remote;
    std::string output;
};
Result<Pushed> push(review::Review& review, const std::string& name, const sys::Environment& environment);

} // namespace paddock::branch
