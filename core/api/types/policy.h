#pragma once

#include "core/api/types/context.h"
#include "core/api/types/policy_effects.h"

/// The policy that is in force, and the user's trust in a project's paddock.toml.
namespace paddock::api {

/// The layers of a policy that have a file. Each goes on top of those before it.
enum class PolicyLayer { Global, Repository, Project };
constexpr auto namesOf(PolicyLayer)
{
    return std::array{"global", "repository", "project"};
}

/// One thing that a policy file says.
struct Sentence {
    static constexpr const char* typeName = "Sentence";
    std::string sentence;
    Effect effect = Effect::Neutral;

    void fields(auto& visit)
    {
        visit("sentence", sentence, "One thing that the file says, in words");
        visit("effect", effect, "What that does to a sandbox's reach, compared with Paddock's defaults");
    }
};

struct PolicyRow {
    static constexpr const char* typeName = "PolicyRow";
    std::string key;
    std::string value;
    std::string origin;

    void fields(auto& visit)
    {
        visit("key", key, "A key of the policy, such as `network.allow`");
        visit("value", value, "Its value. A list has a row for each item");
        visit("origin", origin, "Where it comes from, such as a file and a line");
    }
};

struct PolicyInspect {
    static constexpr Method method{"policy.inspect", "Show what a project's paddock.toml allows",
                                   "While that file is not trusted as it stands, every start in the project "
                                   "fails as `untrusted`. Show this reply to the user, then call "
                                   "`policy.trust`."};
    Context context;

    void fields(auto& visit) { visit("context", context, required); }

    struct Reply {
        std::string project;
        std::string file;
        std::string digest;
        bool trusted = false;
        bool known = false;
        std::vector<Sentence> grants;
        std::vector<Sentence> added;
        std::vector<Sentence> removed;

        void fields(auto& visit)
        {
            visit("project", project, "The project's path");
            visit("file", file, nullIfEmpty, "The file's path, or null if the project has none");
            visit("digest", digest, nullIfEmpty, "What `policy.trust` takes, or null if there is no file");
            visit("trusted", trusted, "Whether the file is trusted as it stands");
            visit("known", known, "Whether the user has trusted a version of it before");
            visit("grants", grants, "All that the file says");
            visit("added", added, "What is new since the version that was last trusted");
            visit("removed", removed, "What has gone since that version");
        }
    };
};

struct PolicyTrust {
    static constexpr Method method{"policy.trust", "Trust exactly the paddock.toml that was inspected",
                                   "If the file has changed since, the error is `conflict`."};
    Context context;
    std::string digest;

    void fields(auto& visit)
    {
        visit("context", context, required);
        visit("digest", digest, nullIfEmpty,
              "From `policy.inspect`. Without one, the call accepts that the file is gone");
    }

    using Reply = Empty;
};

struct PolicyExplain {
    static constexpr Method method{"policy.explain", "List each setting in force, and where it comes from",
                                   "Give either `context` or `sandbox`."};
    std::optional<Context> context;
    std::optional<std::string> sandbox;
    std::optional<std::string> blueprint;

    void fields(auto& visit)
    {
        visit("context", context, "Explain the policy of this project");
        visit("sandbox", sandbox, "Explain this sandbox's, with the options that it was started with");
        visit("blueprint", blueprint, "Include this blueprint's settings");
    }

    struct File {
        PolicyLayer layer = PolicyLayer::Global;
        std::string path;
        bool exists = false;

        void fields(auto& visit)
        {
            visit("layer", layer);
            visit("path", path);
            visit("exists", exists);
        }
    };

    struct Reply {
        std::vector<PolicyRow> rows;
        std::vector<File> files;

        void fields(auto& visit)
        {
            visit("rows", rows, "The settings that a start would have now");
            visit("files", files, "The file of each layer");
        }
    };
};

struct PolicyEnvFiles {
    static constexpr Method method{"policy.env_files", "List the variables of a sandbox's hidden .env files",
                                   "The reply has their names, and never their values."};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "The sandbox's name"); }

    struct File {
        std::string file;
        std::vector<std::string> names;
        std::vector<std::string> passed;

        void fields(auto& visit)
        {
            visit("file", file, "Its path from the project's top");
            visit("names", names, "The variables in it");
            visit("passed", passed, "Those that commands get");
        }
    };

    using Reply = std::vector<File>;
};

struct PolicyPassEnv {
    static constexpr Method method{
        "policy.pass_env", "Choose which variables of a hidden .env file commands get",
        "The choice holds for all of the project's commands from now on, and is private to the user."};
    std::string sandbox;
    std::string file;
    std::vector<std::string> names;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "A sandbox of the project");
        visit("file", file, required, "The file, as `policy.env_files` names it");
        visit("names", names, "Exactly the variables to pass");
    }

    using Reply = Empty;
};

} // namespace paddock::api
