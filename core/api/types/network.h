#pragma once

#include "core/api/types/context.h"
#include "core/api/types/requests.h"

/// The hosts that a sandbox may connect to.
namespace paddock::api {

struct HostGrant {
    static constexpr const char* typeName = "HostGrant";
    std::string grant;
    std::string target;
    Scope scope = Scope::Run;

    void fields(auto& visit)
    {
        visit("grant", grant, "Its id, which `grant.revoke` takes");
        visit("target", target, "The rule, in its normal form");
        visit("scope", scope, "How long it stands");
    }
};

/// The parameters of network.allow and network.block.
struct HostDecision {
    std::string sandbox;
    std::string host;
    Scope scope = Scope::Run;
    bool isPrivate = false;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("host", host, required,
              "A rule as in a policy: a name, `*.NAME`, an address or a range, with an optional port");
        visit("scope", scope, "How long it stands: `run`, `1h` or `project`");
        visit("private", isPrivate, "Allow the host even at a private address. A block ignores this");
    }
};

struct NetworkAllow {
    static constexpr Method method{
        "network.allow", "Let a sandbox connect to a host",
        "It replaces the user's block of the same rule, unless that is for the project and this is not. If a "
        "denial would outweigh it, the error is `state`."};
    HostDecision decision;

    void fields(auto& visit) { decision.fields(visit); }

    using Reply = HostGrant;
};

struct NetworkBlock {
    static constexpr Method method{"network.block", "Deny a sandbox a host, and close its connections there",
                                   "It replaces what `network.allow` granted for the same rule, unless that "
                                   "is for the project and this is not."};
    HostDecision decision;

    void fields(auto& visit) { decision.fields(visit); }

    using Reply = HostGrant;
};

struct NetworkPresets {
    static constexpr Method method{"network.presets",
                                   "List the presets, with the hosts that the caller's tool settings add"};
    Context context;

    void fields(auto& visit) { visit("context", context, required); }

    struct Host {
        std::string host;
        std::string from;

        void fields(auto& visit)
        {
            visit("host", host);
            visit("from", from, nullIfEmpty,
                  "The variable, file or command that names the host, or null if the preset itself does");
        }
    };

    struct Preset {
        std::string name;
        std::string summary;
        std::vector<Host> hosts;
        std::vector<std::string> notices;

        void fields(auto& visit)
        {
            visit("name", name, "As in a policy's `network.presets`");
            visit("summary", summary);
            visit("hosts", hosts);
            visit("notices", notices, "Sentences for the user, such as why a host was left out");
        }
    };

    using Reply = std::vector<Preset>;
};

struct NetworkPropose {
    static constexpr Method method{"network.propose",
                                   "Propose rules for the hosts that a sandbox reached beyond its policy"};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "The sandbox's name"); }

    struct Host {
        std::string host;
        bool isPrivate = false;
        std::int64_t connections = 0;
        std::vector<std::string> processes;

        void fields(auto& visit)
        {
            visit("host", host, "The rule");
            visit("private", isPrivate, "Whether the host has a private address");
            visit("connections", connections, "How many were made");
            visit("processes", processes, "The programs that made them");
        }
    };

    struct Reply {
        std::vector<Host> hosts;
        std::string toml;
        bool truncated = false;

        void fields(auto& visit)
        {
            visit("hosts", hosts);
            visit("toml", toml, "The same rules, as text for a paddock.toml");
            visit("truncated", truncated, "Whether there are more hosts than the 500 that it used most");
        }
    };
};

} // namespace paddock::api
