#pragma once

#include "core/supervisor/approvals/desk.h"

namespace paddock::asking {

/// A host that an agent asks for before it connects. The desk applies such grants itself.
supervisor::RequestKind hostKind(supervisor::Desk& desk);
/// A higher limit.
supervisor::RequestKind limitKind(supervisor::Registry& registry);

} // namespace paddock::asking
