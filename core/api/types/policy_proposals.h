#pragma once

#include "core/api/types/context.h"
#include "core/api/types/sandbox.h"

/// The ways to a first project, and to its first paddock.toml.
namespace paddock::api {

struct ProjectSuggest {
    static constexpr Method method{"project.suggest", "List up to five git checkouts in the caller's home"};
    Context context;

    void fields(auto& visit) { visit("context", context, required); }

    using Reply = std::vector<Project>;
};

struct PolicyPropose {
    static constexpr Method method{"policy.propose", "Propose a paddock.toml from what is in a project",
                                   "It trusts nothing, even with `write`."};
    Context context;
    std::string agent;
    bool write = false;

    void fields(auto& visit)
    {
        visit("context", context, required);
        visit("agent", agent, "The project's agent, in place of one that is installed");
        visit("write", write, "Also make the file. If there is one already, the error is `exists`");
    }

    struct Line {
        std::string key;
        std::string value;
        std::string reason;

        void fields(auto& visit)
        {
            visit("key", key, "`agent`, `network.presets` or `network.allow`");
            visit("value", value);
            visit("reason", reason, "What was found that calls for it");
        }
    };

    struct Reply {
        std::string file;
        bool exists = false;
        std::string text;
        std::vector<Line> lines;

        void fields(auto& visit)
        {
            visit("file", file, "The path of the project's paddock.toml");
            visit("exists", exists, "Whether that file is there now");
            visit("text", text, "The proposal, as TOML");
            visit("lines", lines, "Each setting of the proposal");
        }
    };
};

enum class ImportFormat { Devcontainer, SandboxRuntime, ClaudeCode };
constexpr auto namesOf(ImportFormat)
{
    return std::array{"devcontainer", "sandbox-runtime", "claude-code"};
}

struct PolicyImport {
    static constexpr Method method{"policy.import", "Make a paddock.toml from another tool's settings",
                                   "It writes `text` to `path`. If a file is there already, the error is "
                                   "`conflict`."};
    Context context;
    std::string file;
    bool machineMounts = false;
    bool dryRun = false;

    void fields(auto& visit)
    {
        visit("context", context, required);
        visit("file", file, "The file to import. The default is the first of the reply's `sources`");
        visit("host_mounts", machineMounts,
              "Also take the user's folders that the file names. They are never writable");
        visit("dry_run", dryRun, "Write nothing");
    }

    struct LeftOut {
        std::string key;
        std::string reason;

        void fields(auto& visit)
        {
            visit("key", key, "As a path into the file, such as `network.allowedDomains[2]`");
            visit("reason", reason);
        }
    };

    struct Reply {
        std::string file;
        std::vector<std::string> sources;
        ImportFormat format = ImportFormat::Devcontainer;
        std::string blueprint;
        std::string text;
        std::vector<LeftOut> leftOut;
        std::string path;

        void fields(auto& visit)
        {
            visit("file", file, "The file that was read");
            visit("sources", sources, "All the files that were found and could be imported");
            visit("format", format, "Whose settings they are");
            visit("blueprint", blueprint, nullIfEmpty, "The blueprint that `text` defines");
            visit("text", text, "The policy, as TOML");
            visit("left_out", leftOut, "The settings that were not carried over");
            visit("path", path, "The path of the project's paddock.toml");
        }
    };
};

} // namespace paddock::api
