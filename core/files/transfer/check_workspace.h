#pragma once

#include "core/files/review/review.h"

namespace paddock::inbound {

/// The commit that an export of the selection to the review's branch would go on, or "" if its destination is
/// the checkout. `environment` is the caller's.
Result<std::string> commitToTryOn(review::Review& review, const review::Selection& selection,
                                  const sys::Environment& environment);

/// Makes `fresh`, a new workspace of the same project that is not yet mounted, what the destination would be
/// after exporting the selection. For a branch it has to begin at commitToTryOn(). Code::Conflict where the
/// export would be.
Result<review::Exported> trySelection(review::Review& review, const review::Selection& selection,
                                      const workspace::Workspace& fresh, const sys::Environment& environment);

} // namespace paddock::inbound
