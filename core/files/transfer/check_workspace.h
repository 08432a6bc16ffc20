#pragma once

#include "core/files/review/review.h"

namespace paddock::inbound {

/// Makes `fresh`, a new workspace of the same project that is not yet mounted, what the project would be
/// after exporting the selection. Code::Conflict where the export would be.
Result<review::Exported> trySelection(review::Review& review, const review::Selection& selection,
                                      const workspace::Workspace& fresh);

} // namespace paddock::inbound
