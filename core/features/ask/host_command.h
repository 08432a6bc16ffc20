#pragma once

#include "core/features/ask/agent_request.h"

namespace paddock::ask {

/// The kind "run": one command outside the sandbox, exactly as it was shown. A yes is never remembered.
supervisor::RequestKind hostCommandKind(supervisor::Services& services, supervisor::Registry& registry);

/// Reads the text of an answer that allowed one.
Outcome outcomeOfCommand(const std::string& text);

} // namespace paddock::ask
