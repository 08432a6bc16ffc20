#pragma once

#include "core/api/types/requests.h"

/// Showing one of the user's folders or files in a running sandbox.
namespace paddock::api {

/// These are also the choices of a request for a path.
enum class PathMode { ReadOnly, Copy };
constexpr auto namesOf(PathMode)
{
    return std::array{"read-only", "copy"};
}

struct PathInspect {
    static constexpr Method method{"path.inspect", "Show what granting a folder or file would mean"};
    std::string sandbox;
    std::string path;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The name of a running sandbox");
        visit("path", path, required, "An absolute path, or one that starts with `~`");
    }

    struct Reply {
        std::string path;
        std::string risk;
        std::string confirmation;
        std::vector<PathMode> modes;
        std::vector<std::string> hidden;

        void fields(auto& visit)
        {
            visit("path", path, "The path with its links resolved, which `path.grant` takes");
            visit("risk", risk, "One sentence on what granting it would risk");
            visit("confirmation", confirmation, nullIfEmpty,
                  "A warning that the user must accept before you send `confirm: true`");
            visit("modes", modes, "The ways in which it can be granted");
            visit("hidden", hidden, "The folders in it that stay hidden");
        }
    };
};

struct PathGrant {
    static constexpr Method method{"path.grant", "Mount a folder or file into a running sandbox",
                                   "The reply comes once it is mounted."};
    std::string sandbox;
    std::string path;
    std::optional<PathMode> mode;
    std::optional<Scope> scope;
    bool confirm = false;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The name of a running sandbox");
        visit("path", path, required,
              "The path from `path.inspect`. If it has a link in it, the error is `conflict`");
        visit("mode", mode, nullIfEmpty,
              "With `copy`, the sandbox may change a copy of it. The default is `read-only`");
        visit("scope", scope, nullIfEmpty,
              "How long it stays: `run`, which is the default, `1h` or `project`");
        visit("confirm", confirm, "The user has accepted the `confirmation` from `path.inspect`");
    }

    struct Reply {
        std::string id;
        std::string path;
        std::string target;
        PathMode mode = PathMode::ReadOnly;
        Scope scope = Scope::Run;

        void fields(auto& visit)
        {
            visit("id", id, "The grant's id, which `grant.revoke` takes");
            visit("path", path, "The path on the user's machine");
            visit("target", target, "Where it is in the sandbox");
            visit("mode", mode);
            visit("scope", scope, "How long it stays");
        }
    };
};

} // namespace paddock::api
