#pragma once

#include "core/api/types/context.h"

namespace paddock::api {

/// The keyring's name for an agent's key.
inline std::string agentKeyName(const std::string& variable)
{
    return "agent/" + variable;
}

/// What is known of a secret, but for its value.
struct Secret {
    static constexpr const char* typeName = "Secret";

    struct Holder {
        std::string name;
        Time ends;
        bool expired = false;

        bool operator==(const Holder&) const = default;
        void fields(auto& visit)
        {
            visit("name", name);
            visit("ends", ends, nullIfEmpty, "When the secret expires in that run");
            visit("expired", expired);
        }
    };

    struct Use {
        Time time;
        std::string sandbox;
        std::string host;

        bool operator==(const Use&) const = default;
        void fields(auto& visit)
        {
            visit("time", time);
            visit("sandbox", sandbox);
            visit("host", host, nullIfEmpty, "Where it was sent. It is null for a plain secret");
        }
    };

    std::string env;
    std::string from;
    std::vector<std::string> hosts;
    std::string expires;
    bool plain = false;
    bool ask = false;
    std::string project;
    std::string origin;
    bool stored = false;
    bool inMemory = false;
    std::vector<Holder> sandboxes;
    std::vector<std::string> afterRestart;
    std::optional<Use> lastUsed;

    bool operator==(const Secret&) const = default;
    void fields(auto& visit)
    {
        visit("env", env, nullIfEmpty,
              "Its variable in the sandbox. It is null for an entry of the keyring that no policy names");
        visit("from", from, "Where its value comes from, as in the policy");
        visit("hosts", hosts, "The hosts that it may be sent to");
        visit("expires", expires, nullIfEmpty, "As in the policy");
        visit("plain", plain, "Whether the sandbox can read the value itself");
        visit("ask", ask, "Whether the agent must ask for it first");
        visit("project", project, nullIfEmpty, "Its project's path, or null for all projects");
        visit("origin", origin, nullIfEmpty, "Who allowed it, in words, or null if nothing does now");
        visit("stored", stored, "Whether it was put into the keyring through Paddock");
        visit("in_memory", inMemory,
              "Whether no keyring took it, so that it lasts only as long as the daemon");
        visit("sandboxes", sandboxes, "The running sandboxes that have it");
        visit("after_restart", afterRestart, "The running sandboxes that get it only at their next start");
        visit("last_used", lastUsed, "Its last use. For a plain secret, that is the last start");
    }
};

struct SecretList {
    static constexpr Method method{
        "secret.list", "List the secrets, without their values",
        "These are the secrets of the global settings, of every known project, of running sandboxes and of "
        "the keyring. No reply or event of the API ever holds a secret's value."};
    std::optional<Context> context;

    void fields(auto& visit) { visit("context", context, "Also list those of the caller's project"); }

    struct Reply {
        std::vector<Secret> secrets;
        std::vector<std::string> problems;

        bool operator==(const Reply&) const = default;
        void fields(auto& visit)
        {
            visit("secrets", secrets);
            visit("problems", problems, "A sentence for each policy that cannot be read or is not trusted");
        }
    };
};

struct SecretSet {
    static constexpr Method method{"secret.set", "Store a value in the keyring of the caller's session",
                                   "It replaces any value with that name. One named `agent/VARIABLE` is the "
                                   "key of each agent whose caller lacks that variable."};
    Context context;
    std::string name;
    std::string value;
    bool orMemory = false;

    void fields(auto& visit)
    {
        visit("context", context, required);
        visit("name", name, required, "Its name, as in `from = \"keyring:NAME\"`");
        visit("value", value, required);
        visit("or_memory", orMemory,
              "If no keyring answers, keep the value in the daemon's memory, rather than fail");
    }

    struct Reply {
        bool inMemory = false;

        void fields(auto& visit) { visit("in_memory", inMemory, "Whether that happened"); }
    };
};

struct SecretRemove {
    static constexpr Method method{"secret.remove", "Remove a value from the keyring",
                                   "A running sandbox keeps what it has."};
    Context context;
    std::string name;

    void fields(auto& visit)
    {
        visit("context", context, required);
        visit("name", name, required, "Its name in the keyring");
    }

    using Reply = Empty;
};

} // namespace paddock::api
