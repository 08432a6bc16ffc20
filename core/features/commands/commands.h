#pragma once

#include "core/supervisor/approvals/approvals.h"

/// What a running sandbox may start, and which more of the host's files it sees.
namespace paddock::commands {

/// Gives every runner its sandbox's `[commands]`, and registers the kind of request "command".
void serveCommandRules(supervisor::Registry& registry, supervisor::Approvals& approvals);

} // namespace paddock::commands
