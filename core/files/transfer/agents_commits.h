#pragma once

#include "core/files/review/access.h"
#include "core/files/review/draft.h"

namespace paddock::branch {

/// Takes the commits from the draft's parent to the sandbox's HEAD into the user's repository, and returns
/// the last. They leave as a pack that git makes inside, and wait in `quarantine` until they have passed:
/// they end in the draft's tree, touch no path outside `rows`, and add nothing that looks like a key.
Result<std::string> takeAgentsCommits(confined::Worker& worker, const review::Access& access,
                                      const Draft& draft, const std::vector<review::Row>& rows,
                                      const std::string& quarantine, bool dryRun);

} // namespace paddock::branch
