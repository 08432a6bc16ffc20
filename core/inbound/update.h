#pragma once

#include "core/review/access.h"
#include "core/review/review.h"

namespace paddock::inbound {

struct UpdateRequest {
    review::Resolutions resolutions;
    bool dryRun = false;
    sys::Environment environment; ///< The caller's, for their git.
};

struct Updated {
    std::vector<std::string> updated;
    std::vector<std::string> merged;
    std::string commit; ///< The project's commit that the sandbox now has, or empty.
    std::vector<std::string> notes;
    bool commitsWait = false; ///< There are new commits, and no way to run a command.
};

/// Merges what the user has done meanwhile into the sandbox. Code::Conflict writes nothing. Commits come
/// along only if `access` can run a command, since git has to take them in from inside.
Result<Updated> update(review::Review& review, const review::Access& access, const UpdateRequest& request);

} // namespace paddock::inbound
