#pragma once

#include "core/files/review/review.h"

namespace paddock::inbound {

/// For each repository, by its path from the project, the commit that an export of the selection to the
/// review's branch would go on, or "" if its destination is the checkout. `environment` is the caller's.
Result<std::map<std::string, std::string>> commitsToTryOn(review::Review& review,
                                                          const review::Selection& selection,
                                                          const sys::Environment& environment);

/// Makes `fresh`, a new workspace of the same project that is not yet mounted, what the destination would be
/// after exporting the selection. For a branch it has to begin at commitsToTryOn(). Code::Conflict where the
/// export would be.
Result<review::Exported> trySelection(review::Review& review, const review::Selection& selection,
                                      const workspace::Workspace& fresh, const sys::Environment& environment);

} // namespace paddock::inbound
