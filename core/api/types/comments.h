#pragma once

#include "core/api/types/context.h"
#include "core/api/types/review.h"
#include "core/api/types/sandbox.h"

/// The user's comments on lines, and the agent's answer to them.
namespace paddock::api {

/// What has become of the lines that a comment is about.
enum class LinesFate { Same, Changed, Gone, Removed, Later };
constexpr auto namesOf(LinesFate)
{
    return std::array{"same", "changed", "gone", "removed", "later"};
}

struct Comment {
    static constexpr const char* typeName = "Comment";
    std::int64_t id = 0;
    std::string work;
    std::string path;
    int firstLine = 0;
    int line = 0;
    LinesFate fate = LinesFate::Same;
    std::vector<std::string> quote;
    std::string text;
    Time written;
    Time sent;
    bool resolved = false;

    bool isUnsent() const { return !sent && !resolved; }
    bool operator==(const Comment&) const = default;
    void fields(auto& visit)
    {
        visit("id", id, "Counted from 1 in each sandbox");
        visit("work", work, nullIfEmpty,
              "The piece of git work that it is about. Null for the sandbox's files");
        visit("path", path, "It follows a rename");
        visit("first_line", firstLine, "Where its lines begin");
        visit("line", line, "Where they end. If they are not there, the line above their place");
        visit("fate", fate,
              "`changed`: they were edited since. `gone`: they were deleted since. `removed`: it is about "
              "lines that the agent had removed, and they have not come back. `later`: the point `at` is "
              "from before those lines");
        visit("quote", quote, "The first six of them as they were, each cut at 200 bytes");
        visit("text", text);
        visit("written", written, "When it was written");
        visit("sent", sent, nullIfEmpty, "When the agent was given this text");
        visit("resolved", resolved);
    }
};

struct CommentList {
    static constexpr Method method{"comment.list", "A sandbox's comments, the oldest first",
                                   "The sandbox's `revision` grows when one changes."};
    std::string sandbox;
    std::string at = "now";

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("at", at, "The point in whose files the lines are found, as for the methods `compare.*`");
    }

    using Reply = std::vector<Comment>;
};

struct CommentAdd {
    static constexpr Method method{
        "comment.add", "Write a comment on some lines",
        "It waits for `comment.send`. The reply has the lines as they were given."};
    std::string sandbox;
    std::string work;
    std::string path;
    int line = 0;
    std::optional<int> firstLine;
    bool removed = false;
    std::string text;
    std::optional<Bytes> content;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("work", work, workHelp);
        visit("path", path, required, "The file, relative to the project");
        visit("line", line, required, Range{1, 1e9}, "The last line that it is about");
        visit("first_line", firstLine, Range{1, 1e9}, "The first, if there are several");
        visit("removed", removed, "The lines are those of the change's old side");
        visit("text", text, required, "At most 10,000 bytes");
        visit("content", content,
              "That side as the user saw it, since the agent may have gone on. Without it, as it is now");
    }

    using Reply = Comment;
};

struct CommentEdit {
    static constexpr Method method{"comment.edit", "Reword, resolve or reopen a comment"};
    std::string sandbox;
    std::int64_t id = 0;
    std::optional<std::string> text;
    std::optional<bool> resolved;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("id", id, required, "The comment's");
        visit("text", text, "With other words it is open and unsent again");
        visit("resolved", resolved, "A resolved comment is not sent");
    }

    using Reply = Empty;
};

struct CommentRemove {
    static constexpr Method method{"comment.remove", "Delete a comment"};
    std::string sandbox;
    std::int64_t id = 0;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("id", id, required, "The comment's");
    }

    using Reply = Empty;
};

struct CommentSend {
    static constexpr Method method{
        "comment.send", "Make the unsent comments the agent's next prompt",
        "It goes the way of `sandbox.send`, and fails as that does, which leaves them unsent. So stay those "
        "that do not fit into one prompt."};
    /// The prompt's first line.
    static constexpr const char* lead = "Please address these review comments.";
    std::string sandbox;
    Context context;
    std::optional<TerminalOptions> terminal;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("context", context, required);
        visit("terminal", terminal, "The terminal for an agent that has to be started");
    }

    struct Reply {
        std::vector<std::int64_t> sent;
        Sandbox sandbox;

        void fields(auto& visit)
        {
            visit("sent", sent, "Their ids");
            visit("sandbox", sandbox);
        }
    };
};

struct ReviewPoints {
    static constexpr Method method{"review.points",
                                   "Where the user last looked, and where the last turn lies",
                                   "The points are for the methods `compare.*`."};
    std::string sandbox;
    bool looked = false;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("looked", looked,
              "Notes that the user has the changes in front of them. `since` moves there once the next turn "
              "begins");
    }

    struct Reply {
        std::string since = "start";
        bool sinceComments = false;
        bool answered = false;
        int turn = 0;
        bool working = false;
        std::string from;
        std::string to;
        std::string reply;

        bool operator==(const Reply&) const = default;
        void fields(auto& visit)
        {
            visit("since", since, "The point at which the user last sent comments, or looked");
            visit("since_comments", sinceComments, "Whether they sent comments there");
            visit("answered", answered, "Whether the last turn came after it");
            visit("turn", turn, nullIfEmpty, "The last turn's number");
            visit("working", working, "Whether that is under way");
            visit("from", from, nullIfEmpty, "The point before it, if it is kept");
            visit("to", to, nullIfEmpty, "The point after it, likewise");
            visit("reply", reply, "The agent's last words in it, which nobody has checked");
        }
    };
};

/// Such as "src/a.c:3-5". The path is as raw as the comment's.
inline std::string placeOf(const Comment& comment)
{
    return comment.path + ':' +
           (comment.firstLine < comment.line ? std::to_string(comment.firstLine) + '-' : std::string()) +
           std::to_string(comment.line);
}

} // namespace paddock::api
