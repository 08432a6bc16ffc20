#pragma once

#include "core/sys/result.h"

#include <vector>

/// The agents that Paddock knows by name, from resources/agents/.
namespace paddock::agents {

struct Profile {
    std::string id;
    std::string name;
    std::vector<std::string> command;
    std::vector<std::string> hosts; ///< What it cannot work without.
};

const std::vector<Profile>& profiles();
/// Code::Invalid, naming the known ones, if there is no such profile.
Result<Profile> findProfile(const std::string& id);

} // namespace paddock::agents
