#pragma once

#include "core/api/types/agents.h"
#include "core/features/common/context.h"
#include "core/setup/agents/user_files.h"

namespace paddock::features {

/// Fills in the fields of an agent's description that say where a start by `owner` would send its prompts and
/// keys. Gives `owner` the routing that such a start would have. It is for a worker.
void describeRouting(const supervisor::Services& services, const agents::Profile& profile,
                     agents::Owner& owner, api::AgentProfile& described);

} // namespace paddock::features
