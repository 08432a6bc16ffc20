#pragma once

#include "core/base/sys/process.h"
#include "core/base/text/json.h"

#include <memory>

namespace paddock::blueprint {

struct Checkout {
    std::string id;
    std::string target;
};

/// What a sandbox of a blueprint is made of, by the ids that things have in the Cache.
struct Built {
    std::string image; ///< Empty for the machine's system.
    std::string imageDigest;
    std::vector<std::string> layers; ///< Topmost first.
    std::vector<Checkout> repositories;
    sys::Environment environment; ///< The image's and the Dockerfile's.
    std::vector<std::string> notices;
    bool ownNetworkOnly = false; ///< The hosts that the user has allowed for the whole project do not count.
    /// Only in the sandbox that runs a set-up: the folder that gets what it writes.
    std::string draft;
};

Json toJson(const Built& built);
/// Throws on JSON of another shape.
std::shared_ptr<const Built> builtFromJson(const Json& stored);

/// Turns the environment that a command would get on the machine's system into the one that it gets here.
void adaptEnvironment(const Built& built, sys::Environment& environment);

/// Where an agent that set-up installs goes, relative to the home.
constexpr const char* agentPrefix = ".local/share/paddock-agents";

} // namespace paddock::blueprint
