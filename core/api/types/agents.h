#pragma once

#include "core/api/types/context.h"

/// The profiles that say how to run each agent.
namespace paddock::api {

struct AgentKey {
    std::string env;
    std::vector<std::string> hosts;
    bool set = false;

    void fields(auto& visit)
    {
        visit("env", env, "The name of its variable");
        visit("hosts", hosts, "The hosts that get its real value");
        visit("set", set, "Whether the caller has it");
    }
};

/// A server that takes the place of a model's provider.
struct AgentGateway {
    std::string provider;
    std::string origin;
    std::string namedBy;

    void fields(auto& visit)
    {
        visit("provider", provider, "The provider whose place it takes");
        visit("origin", origin, "Its scheme, host and port");
        visit("named_by", namedBy, "The variable or setting that names it");
    }
    bool operator==(const AgentGateway&) const = default;
};

struct AgentProfile {
    static constexpr const char* typeName = "Profile";
    std::string id;
    std::string name;
    std::vector<std::string> command;
    std::vector<std::string> flags;
    bool installed = false;
    std::string program;
    std::vector<std::string> install;
    std::vector<std::string> hosts;
    std::vector<std::string> quietHosts;
    std::vector<std::string> presets;
    std::vector<AgentKey> keys;
    std::vector<AgentGateway> gateways;
    std::vector<std::string> notices;
    std::string refusal;
    bool tasks = false;
    std::string tried;
    std::string file;
    std::string error;

    void fields(auto& visit)
    {
        visit("id", id, "Other methods take it as their parameter `agent`");
        visit("name", name, "What to call the agent");
        visit("command", command, "What it runs");
        visit("flags", flags, "The arguments that follow");
        visit("installed", installed, "Whether the caller's `PATH` has it");
        visit("program", program, nullIfEmpty, "Where");
        visit("install", install, "The shell lines that install it");
        visit("hosts", hosts, "What it can reach");
        visit("quiet_hosts", quietHosts, "What is denied without a request");
        visit("presets", presets, "The presets whose hosts it can reach too");
        visit("keys", keys, "Its keys, of which a sandbox sees only placeholders");
        visit("gateways", gateways, "Where the caller's settings send its prompts instead");
        visit("notices", notices, "Sentences for the user about that");
        visit("refusal", refusal, nullIfEmpty, "Why it would not start with the caller's settings");
        visit("tasks", tasks, "Whether it can run a task");
        visit("tried", tried, nullIfEmpty, "The version of the agent that is tested");
        visit("file", file, nullIfEmpty, "The path of the profile, if it is the user's own");
        visit("error", error, nullIfEmpty, "What is wrong with that file");
    }
};

struct AgentList {
    static constexpr Method method{"agent.list", "List the agents' profiles, with `shell` last"};
    Context context;

    void fields(auto& visit) { visit("context", context, required); }
    using Reply = std::vector<AgentProfile>;
};

struct AgentInspect {
    static constexpr Method method{"agent.inspect",
                                   "Describe an agent, and which of the user's files it gets in a sandbox"};
    Context context;
    std::string agent;

    void fields(auto& visit)
    {
        visit("context", context, required);
        visit("agent", agent, required, "The profile's id");
    }

    struct Omission {
        std::string what;
        std::string why;

        void fields(auto& visit)
        {
            visit("what", what, "A file or a setting");
            visit("why", why, "The reason, in words");
        }
    };

    struct Reply {
        AgentProfile profile;
        std::vector<std::string> carried;
        std::vector<Omission> leftOut;

        void fields(auto& visit)
        {
            profile.fields(visit);
            visit("carried", carried, "The paths that are carried over");
            visit("left_out", leftOut, "What is not");
        }
    };
};

} // namespace paddock::api
