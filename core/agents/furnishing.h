#pragma once

#include "core/agents/belongings.h"
#include "core/launch/messages.h"

namespace paddock::agents {

/// Brings the profile's and the user's files into the home of the sandbox that has these mounts, and says
/// what stayed out. Each file and setting follows the user's until a sandbox changes it. Thread-safe.
std::vector<LeftOut> furnish(const Profile& profile, const Owner& owner,
                             const std::vector<launch::Mount>& mounts);

/// What furnish() would find, with every file searched for keys, and nothing written.
Belongings inspect(const Profile& profile, const Owner& owner);

} // namespace paddock::agents
