#pragma once

#include "core/files/review/access.h"
#include "core/files/review/review.h"

namespace paddock::inbound {

/// Brings hidden, stripped or encrypted files of the project into the sandbox as the user has them, merged
/// with what the agent has done to them. They are no changes to review. `paths` are plain, and may be hidden
/// folders. The review has to be opened again afterwards. Code::Invalid if a path is not withheld.
Result<> reveal(review::Review& review, const review::Access& access, const std::vector<std::string>& paths);

} // namespace paddock::inbound
