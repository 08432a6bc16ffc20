#pragma once

#include "core/supervisor/approvals/approvals.h"

namespace paddock::ask {

/// A higher limit.
supervisor::RequestKind limitKind(supervisor::Services& services);

} // namespace paddock::ask
