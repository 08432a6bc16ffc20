#pragma once

#include "core/setup/agents/profiles.h"

#include <functional>

namespace paddock::agents {

/// Gives the profile that `extends` names.
using FindBase = std::function<Result<Profile>(const std::string& id)>;

/// Reads a profile's TOML. The error is about its first fault, as "FILE:LINE: sentence".
Result<Profile> parseProfile(std::string_view content, const std::string& file, const FindBase& findBase);

} // namespace paddock::agents
