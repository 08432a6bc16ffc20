#pragma once

#include "core/base/sys/caller.h"
#include "core/policy/model/endpoint.h"
#include "core/policy/model/policy.h"
#include "core/setup/agents/profiles.h"

/// Where the user's own agent would send its prompts and keys, and so where the sandbox's does.
namespace paddock::agents {

/// A server that takes the place of the maker's.
struct Gateway {
    std::string provider;
    policy::Endpoint endpoint;
    std::string namedBy; ///< In words, such as "your variable ANTHROPIC_BASE_URL".
};

struct RoutedKey : Key {
    Words gateways; ///< As in policy::Secret, like the next.
    bool besideLogin = false;
    bool isStored =
        false; ///< The user has pasted it, so it comes from the keyring and not from its variable.
};

/// One of the user's settings that comes in even if it looks like a key.
struct KeptSetting {
    std::string pointer; ///< As JSON pointers are written.
    std::string address; ///< What it must hold, unless
    std::string key;     ///< it becomes the placeholder of this variable.
};

/// It holds no key's value.
struct Routing {
    std::vector<Gateway> gateways;
    std::map<std::string, std::string> addresses; ///< Of the providers in use, by their names.
    Words hosts;                                  ///< To allow, besides the gateways.
    std::vector<RoutedKey> keys;
    /// For the sandbox. "{NAME}" stands for the placeholder of that key.
    sys::Environment variables;
    std::vector<KeptSetting> kept;
    std::string caFile; ///< With which the user's own agent checks a gateway. May be empty.
    Words notices;
    std::vector<ProjectRule> projectRules; ///< Those that apply, with their patterns filled in.
};

/// What has a say in it. Nothing in the project does.
struct RoutingInputs {
    sys::Caller caller;
    std::string project;
    policy::Policy policy;
    Words command;
};

struct Routed {
    Routing routing;
    sys::Environment keysFromFiles; ///< Values that the user keeps in their settings, by variable.
};

/// Reads the user's own files. Code::Unsupported, with the reason, if it cannot follow what they name.
Result<Routed> route(const Profile& profile, const RoutingInputs& inputs);
/// For a user who names no gateway.
Routing routeToMaker(const Profile& profile);

/// Whether the user has chosen to hand in the value itself.
bool isHandedIn(const std::string& variable, const policy::Policy::Env& env);

} // namespace paddock::agents
