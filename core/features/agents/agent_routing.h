#pragma once

#include "core/features/common/methods.h"
#include "core/setup/agents/user_files.h"

namespace paddock::features {

/// The fields of an agent's description that say where a start by `owner` would send its prompts and keys.
/// Gives `owner` the routing that such a start would have.
Json routingJson(supervisor::Services& services, const agents::Profile& profile, agents::Owner& owner);

} // namespace paddock::features
