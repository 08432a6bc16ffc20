#pragma once

#include "core/supervisor/approvals/approvals.h"

namespace paddock::ask {

/// A host that an agent asks for before it connects. The approvals applies such grants itself.
supervisor::RequestKind hostKind(supervisor::Approvals& approvals);
/// A higher limit.
supervisor::RequestKind limitKind(supervisor::Registry& registry);

} // namespace paddock::ask
