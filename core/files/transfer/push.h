#pragma once

#include "core/files/review/review.h"

namespace paddock::branch {

struct Pushed {
    std::string remote;
    std::string output;
    std::vector<std::string> notes; ///< What was done about commits that only the remote had.
};

/// Pushes a branch that the review has exported to. Of what only the remote has, it replaces the commits that
/// exports made, and those of the user's whose work the branch holds. All others are merged into the branch
/// first, and if they cannot be, nothing is pushed. An empty `remote` is the one that git would push to,
/// in each repository that has had such an export; any other is the project's.
Result<Pushed> push(review::Review& review, const std::string& name, const sys::Environment& environment,
                    std::string remote = {});

} // namespace paddock::branch
