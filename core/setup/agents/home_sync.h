#pragma once

#include "core/setup/agents/home_files.h"
#include "core/setup/agents/user_files.h"

#include <functional>

namespace paddock::agents {

/// Brings the profile's and the user's files into a sandbox's home before a command runs there, and says what
/// stayed out. Each file and setting follows the user's until the sandbox changes it.
Result<std::vector<LeftOut>> syncHome(const Profile& profile, const Owner& owner, const HomeFiles& home);

/// For files of the sandbox in `own` that now lie in the KeptHome `kept`: notes there what they were made
/// from, so that later sandboxes can tell the user's later changes from that sandbox's.
void passOnOffers(const std::string& own, const std::string& kept,
                  const std::function<bool(const std::string& path)>& wasKept);

/// What syncHome() last offered for the settings file at `path` to the sandbox in `own`. Always an object.
Json offeredSettings(const std::string& own, const std::string& path);

/// What syncHome() would find, with every file searched for keys, and nothing written.
UserFiles inspect(const Profile& profile, const Owner& owner);

} // namespace paddock::agents
