#pragma once

#include "core/api/types/context.h"
#include "core/api/types/dependencies.h"
#include "core/api/types/sandbox.h"

/// A turn is one prompt and the agent's work on it.
namespace paddock::api {

enum class TurnState { Working, Done, Interrupted };
constexpr auto namesOf(TurnState)
{
    return std::array{"working", "done", "interrupted"};
}

struct TurnCommand {
    std::string line;
    Time time;
    std::optional<int> exitCode;
    bool denied = false;
    bool isTest = false;
    bool wroteLock = false;

    bool operator==(const TurnCommand&) const = default;
    void fields(auto& visit)
    {
        visit("line", line, "As a shell would take it, cut at 500 bytes");
        visit("time", time, "When it started");
        visit("exit_code", exitCode, "Null if it still ran when the turn ended, or its end was not seen");
        visit("denied", denied, "Whether a rule or the user refused it");
        visit("is_test", isTest, "Whether it looks like a run of tests");
        visit("wrote_lock", wroteLock,
              "Whether it is a package manager that ran as a lock file was last written");
    }
};

struct TurnRequest {
    RequestKind kind = RequestKind::Host;
    std::string target;
    std::optional<bool> allowed;
    bool asked = true;

    bool operator==(const TurnRequest&) const = default;
    void fields(auto& visit)
    {
        visit("kind", kind, "What kind of thing it is");
        visit("target", target, "What was wanted");
        visit("allowed", allowed, "Null if there was no answer within the turn");
        visit("asked", asked, "False for what a rule denied without asking");
    }
};

struct Turn {
    static constexpr const char* typeName = "Turn";
    int number = 0;
    TurnState state = TurnState::Working;
    Time began;
    Time ended;
    std::string prompt;
    std::string reply;
    std::string from;
    std::string to;
    std::vector<std::string> files;
    LineCounts lines;
    std::vector<DependencyChange> dependencies;
    PackageCounts packages;
    std::vector<TurnCommand> commands;
    std::int64_t programs = 0;
    std::vector<std::string> hosts;
    std::vector<TurnRequest> requests;
    std::vector<std::string> untested;
    std::int64_t tokens = 0;
    bool tokensReported = false;
    bool canRewind = false;
    bool rewindsConversation = false;
    std::string problem;

    bool operator==(const Turn&) const = default;
    void fields(auto& visit)
    {
        visit("number", number, "Counted from 1");
        visit("state", state, "It is `interrupted` after Esc, a stop or a crash");
        visit("began", began, "When the prompt was given");
        visit("ended", ended, nullIfEmpty, "When it ended");
        visit("prompt", prompt, "As the agent reported it");
        visit("reply", reply, "The agent's last words, which nobody has checked. Empty if it reported none");
        visit("from", from, nullIfEmpty,
              "The point before it, for the methods `compare.*`. Null if that checkpoint is gone");
        visit("to", to, nullIfEmpty, "The point after it, which is `now` while it lasts");
        visit("files", files, "The files that it changed, without ignored ones. At most 1,000");
        visit("lines", lines, "The size of that change");
        visit("dependencies", dependencies, "What it did to lock files, the most notable first. At most 200");
        visit("packages", packages, "The same in numbers, and whole");
        visit("commands", commands,
              "The commands that matter, without the agent's housekeeping. The last 100");
        visit("programs", programs, "How many programs started in all");
        visit("hosts", hosts, "The hosts that it reached or tried");
        visit("requests", requests, "What the user was asked about, and what rules denied");
        visit("untested", untested,
              "Those of `files` that changed after its last run of tests, if it ran any");
        visit("tokens", tokens, "Input and output together");
        visit("tokens_reported", tokensReported,
              "Whether `tokens` is the agent's word, not the gate's count");
        visit("can_rewind", canRewind, "Whether the files can go back to before it");
        visit("rewinds_conversation", rewindsConversation, "Whether the agent would then forget it too");
        visit("problem", problem, nullIfEmpty, "A sentence on why it lacks a checkpoint");
    }
};

struct TurnList {
    static constexpr Method method{"turn.list", "A sandbox's turns, the first one first",
                                   "The sandbox's `revision` grows when one begins or ends. The one that is "
                                   "under way is described as far as it has come."};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "The sandbox's name"); }

    using Reply = std::vector<Turn>;
};

struct TurnRewind {
    static constexpr Method method{
        "turn.rewind", "Take files and conversation back to before a turn",
        "A running sandbox is stopped first, and started again afterwards. To undo it, give its `backup` to "
        "`snapshot.restore`, which then brings back the conversation and the turns too."};
    std::string sandbox;
    int number = 0;
    Context context;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("number", number, required, "The first turn to take back");
        visit("context", context, required);
    }

    struct Reply {
        Sandbox sandbox;
        std::string backup;
        std::string prompt;
        bool conversation = false;
        std::int64_t exportsSince = 0;
        std::string notRestarted;

        void fields(auto& visit)
        {
            visit("sandbox", sandbox);
            visit("backup", backup, "The tag of the snapshot that was taken first");
            visit("prompt", prompt, "That turn's prompt, to edit and send again");
            visit("conversation", conversation, "Whether the conversation went back too");
            visit("exports_since", exportsSince,
                  "How many exports came after that moment. They stand until `review.undo`");
            visit("not_restarted", notRestarted, nullIfEmpty, "Why the sandbox did not start again");
        }
    };
};

struct TurnFork {
    static constexpr Method method{"turn.fork", "Make a new sandbox that stands just before a turn",
                                   "It has the files, the conversation and the turns of that moment, and is "
                                   "stopped."};
    std::string sandbox;
    int number = 0;
    std::string name;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The name of the sandbox to copy");
        visit("number", number, required, "The turn to try another way");
        visit("name", name, "The new sandbox's name. Without one, a name is chosen");
    }

    using Reply = Sandbox;
};

} // namespace paddock::api
