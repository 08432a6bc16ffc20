#pragma once

#include "core/api/types/policy.h"

/// Reading, checking, trying and saving a policy file.
namespace paddock::api {

/// The parameters that name a policy file.
struct PolicyFile {
    std::optional<Context> context;
    PolicyLayer layer = PolicyLayer::Global;

    void fields(auto& visit)
    {
        visit("context", context, "It names the project. Only the layer `global` can do without it");
        visit("layer", layer, required,
              "Which file: the user's for all projects (`global`), the project's paddock.toml "
              "(`repository`), or the user's own for this project (`project`)");
    }
};

/// The parameters that say what a policy file would hold.
struct PolicyContent {
    std::optional<std::string> text;
    Any values;

    void fields(auto& visit)
    {
        visit("text", text, "The draft, as TOML. The default is what the file holds now");
        visit("values", values,
              "The whole file as a JSON object. `text` is then rewritten to say these values, and keeps its "
              "comments and order");
    }
};

struct PolicyRead {
    static constexpr Method method{"policy.read", "Read a policy file, in order to edit it"};
    PolicyFile file;

    void fields(auto& visit) { file.fields(visit); }

    struct Reply {
        std::string file;
        std::string digest;
        std::string text;
        bool trusted = false;
        std::map<std::string, std::vector<std::string>> choices;

        bool operator==(const Reply&) const = default;
        void fields(auto& visit)
        {
            visit("file", file, "Its path");
            visit("digest", digest, nullIfEmpty,
                  "The digest of its bytes, for `policy.save`, or null if there is no file");
            visit("text", text, "Its content, or the start of a new file");
            visit("trusted", trusted, "False for a paddock.toml that is not in force as it stands");
            visit("choices", choices, "The allowed values of each key that has a fixed set of them");
        }
    };
};

struct PolicyCheck {
    static constexpr Method method{"policy.check",
                                   "Check a draft of a policy file, and list what it changes"};
    PolicyFile file;
    PolicyContent content;

    void fields(auto& visit)
    {
        file.fields(visit);
        content.fields(visit);
    }

    struct Problem {
        std::string message;
        int line = 0;
        std::vector<std::string> path;

        void fields(auto& visit)
        {
            visit("message", message);
            visit("line", line, "Its line in `text`, or 0");
            visit("path", path, "The names that lead to the faulty key");
        }
    };

    struct Change {
        std::string sentence;
        bool widens = false;
        Applies applies = Applies::Now;

        void fields(auto& visit)
        {
            visit("sentence", sentence);
            visit("widens", widens, "Whether sandboxes could reach more than before");
            visit("applies", applies,
                  "When it takes effect. `mixed` adds or takes away other settings, each at its own moment");
        }
    };

    struct Reply {
        std::optional<std::string> text;
        Any values;
        std::optional<Problem> problem;
        std::vector<Change> changes;

        void fields(auto& visit)
        {
            visit("text", text, "The draft as it would be saved, or null if `values` cannot be written");
            visit("values", values, isTable, "The draft as a JSON object, or null if it is not TOML");
            visit("problem", problem, "Why the draft cannot be saved, or null");
            visit("changes", changes, "How the draft differs from the file on disk");
        }
    };
};

struct PolicySave {
    static constexpr Method method{"policy.save", "Save a policy file",
                                   "The reply comes once running sandboxes follow the new file. If the file "
                                   "has changed since it was read, the error is `conflict`."};
    PolicyFile file;
    std::string digest;
    PolicyContent content;

    void fields(auto& visit)
    {
        file.fields(visit);
        visit("digest", digest, nullIfEmpty, "From `policy.read`. Leave it out if there was no file");
        content.fields(visit);
    }

    struct Reply {
        std::string file;
        std::string digest;
        bool trusted = false;

        void fields(auto& visit)
        {
            visit("file", file, "Its path");
            visit("digest", digest, "The digest of what was saved");
            visit("trusted", trusted, "False for a paddock.toml that the user has yet to trust");
        }
    };
};

/// The last four are for a path.
enum class PreviewVerdict { Allow, Ask, Deny, Mock, Write, Read, Own, Hidden };
constexpr auto namesOf(PreviewVerdict)
{
    return std::array{"allow", "ask", "deny", "mock", "write", "read", "own", "hidden"};
}

struct PolicyPreview {
    static constexpr Method method{
        "policy.preview", "Show what a new sandbox would reach, and whether something would be allowed",
        "With `layer`, a draft stands in for that layer's file, and counts as trusted. To get an `answer`, "
        "give one of `host`, `path` and `command`."};
    Context context;
    std::optional<PolicyLayer> layer;
    PolicyContent content;
    std::string blueprint;
    std::optional<std::string> agent;
    std::string host;
    std::string path;
    std::vector<std::string> command;

    void fields(auto& visit)
    {
        visit("context", context, required);
        visit("layer", layer, "The layer of the draft, as for `policy.check`");
        content.fields(visit);
        visit("blueprint", blueprint, "The sandbox's blueprint");
        visit("agent", agent, "The sandbox's agent. The default is the one that the policy names");
        visit("host", host, "A host to try, with an optional port, or a URL, which may follow a method");
        visit("path", path, "A path to try");
        visit("command", command, "A command to try, as a program and its arguments");
    }

    struct Answer {
        PreviewVerdict verdict = PreviewVerdict::Deny;
        std::string rule;
        std::string note;

        void fields(auto& visit)
        {
            visit("verdict", verdict,
                  "For a path it is `write`, `read`, `hidden`, or `own` if the sandbox has its own there");
            visit("rule", rule, "What decided, in words");
            visit("note", note, nullIfEmpty, "What else it depends on");
        }
    };

    struct Reply {
        std::vector<PolicyRow> rows;
        bool image = false;
        std::optional<Answer> answer;

        void fields(auto& visit)
        {
            visit("rows", rows,
                  "As in `policy.explain`, but each secret is named by its variable, under the key `secrets` "
                  "or `secrets.plain`");
            visit("image", image, "Whether a blueprint's image stands in for the user's system");
            visit("answer", answer, "Null if there was nothing to try");
        }
    };
};

} // namespace paddock::api
