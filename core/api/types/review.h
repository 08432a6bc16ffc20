#pragma once

#include "core/api/types/change.h"

/// Reading what a sandbox has changed.
namespace paddock::api {

constexpr const char* workHelp = "The id of a piece of git work, to act on it as `review.work` last saw it. "
                                 "Empty means the sandbox's files";

struct FileChoice {
    std::string path;
    std::string version;
    std::optional<std::vector<std::string>> hunks;

    bool operator==(const FileChoice&) const = default;
    void fields(auto& visit)
    {
        visit("path", path, required, "A change, or a folder, which stands for what is `selected` in it");
        visit("version", version, "If the change no longer has this version, the error is `conflict`");
        visit("hunks", hunks, "The ids of those of its hunks that are meant, in place of the whole file");
    }
};

/// The parameters that say which changes a call is about.
struct Selection {
    std::optional<std::vector<FileChoice>> files;
    std::optional<std::vector<std::string>> hunks;

    bool isDefault() const { return !files && !hunks; }
    void fields(auto& visit)
    {
        visit("files", files,
              "With `hunks`, this is the selection. Without either, the default selection is all changes "
              "that are `selected`");
        visit("hunks", hunks,
              "The ids of hunks in any file. If one is no longer the sandbox's, the error is `conflict`");
    }
};

/// A change that a selection does not take.
struct LeftOut {
    static constexpr const char* typeName = "LeftOut";
    std::string path;
    std::string reason;

    void fields(auto& visit)
    {
        visit("path", path);
        visit("reason", reason, "Why it was left out");
    }
};

struct ReviewChanges {
    static constexpr Method method{"review.changes", "What is left to review"};
    std::string sandbox;
    std::string work;
    bool shown = false;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("work", work, workHelp);
        visit("shown", shown,
              "Notes that the user has read the result. An export that gives no `version` is then a "
              "`conflict` if it would write anything else but ignored files. That holds across exports, "
              "discards, updates and restores");
    }

    struct Undo {
        Time time;
        std::vector<std::string> paths;
        std::string branch;

        void fields(auto& visit)
        {
            visit("time", time, "When it was made");
            visit("paths", paths);
            visit("branch", branch, nullIfEmpty, "Null unless it went to a branch");
        }
    };
    struct Reply {
        std::vector<Change> changes;
        std::vector<std::string> notes;
        std::optional<Undo> undo;
        std::vector<std::string> discarded;
        std::string branch;
        std::string destination;
        std::string message;

        void fields(auto& visit)
        {
            visit("changes", changes, "Sorted by path");
            visit("notes", notes, "Sentences about what cannot be exported");
            visit("undo", undo, "The export that `review.undo` would take back");
            visit("discarded", discarded, "The paths that the last discard took");
            visit("branch", branch, nullIfEmpty, "The last branch that was exported to");
            visit("destination", destination, nullIfEmpty,
                  "The branch that lacks these changes, or null for the checkout");
            visit("message", message, "A commit message to start from");
        }
    };
};

struct ReviewFile {
    static constexpr Method method{
        "review.file", "One change, with its lines",
        "To send the agent comments on them, use `comment.add` and `comment.send`."};
    std::string sandbox;
    std::string work;
    std::string path;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("work", work, workHelp);
        visit("path", path, required, "The change's path");
    }

    using Reply = Change;
};

enum class Side { Old, New, Project };
constexpr auto namesOf(Side)
{
    return std::array{"old", "new", "project"};
}

struct ReviewContent {
    static constexpr Method method{
        "review.content", "One side of a change",
        "For the lines around a hunk, and for images. A file over 8 MB gives the error `limit`."};
    std::string sandbox;
    std::string work;
    std::string path;
    Side side = Side::New;
    std::string version;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("work", work, workHelp);
        visit("path", path, required, "The change's path");
        visit("side", side, required, "`project` is the user's file as it is now");
        visit("version", version, "If the change no longer has this version, the error is `conflict`");
    }

    using Reply = FileContent;
};

struct ReviewPatch {
    static constexpr Method method{
        "review.patch", "The changes as a patch for `git apply`",
        "Without a selection or `selected`, the patch has all but ignored files, and counts as read by the "
        "user, as after `review.changes` with `shown`. In that form it also answers for a removed sandbox "
        "whose record is kept."};
    std::string sandbox;
    std::string work;
    Selection selection;
    bool selected = false;
    std::size_t offset = 0;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("work", work, workHelp);
        selection.fields(visit);
        visit("selected", selected, "Take the default selection");
        visit("offset", offset, Range{0, 0x1p40},
              "Go on with the patch that this connection last asked for, from this byte");
    }

    struct Reply {
        Bytes patch;
        std::size_t size = 0;
        std::vector<std::string> exported;
        std::vector<LeftOut> left;

        void fields(auto& visit)
        {
            visit("patch", patch, "At most 4 MiB of it. Ask again with `offset` until you have `size` bytes");
            visit("size", size, "Of the whole patch, in bytes");
            visit("exported", exported, "For a selection, the paths that the patch has");
            visit("left", left, "The changes that it lacks");
        }
    };
};

struct ReviewOrigin {
    static constexpr Method method{"review.origin", "Which command wrote a file"};
    std::string sandbox;
    std::string path;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("path", path, required, "The change's path");
    }

    struct Command {
        std::uint64_t seq = 0;
        int pid = 0;
        std::vector<std::string> argv;
        std::vector<std::string> hosts;

        void fields(auto& visit)
        {
            visit("seq", seq, "That of its `exec` event");
            visit("pid", pid, "As the sandbox sees it");
            visit("argv", argv);
            visit("hosts", hosts, "Those that it contacted");
        }
    };
    struct Reply {
        Time written;
        bool certain = false;
        std::vector<Command> commands;
        std::optional<int> turn;
        std::string tool;
        std::string summary;

        void fields(auto& visit)
        {
            visit("written", written, nullIfEmpty, "When the file was last written. Null for a deletion");
            visit("certain", certain, "Whether the record tells who wrote it");
            visit("commands", commands, "The one that wrote it. Empty if that cannot be told, or none did");
            visit("turn", turn, "The number of the turn in which it was written, if there is one");
            visit("tool", tool, nullIfEmpty, "The agent's own tool that wrote it, by the agent's word");
            visit("summary", summary, "The answer in a sentence, also when it cannot be told");
        }
    };
};

struct ReviewWork {
    static constexpr Method method{
        "review.work", "The work that a sandbox has in git and in worktrees",
        "Lists what the sandbox has outside its files, and brings each piece up to date for the methods that "
        "take `work`."};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "The sandbox's name"); }

    using Reply = std::vector<GitWork>;
};

struct ReviewDiscardWork {
    static constexpr Method method{
        "review.discard_work",
        "Say that a piece of work in git is not wanted, so that it does not stop a removal",
        "Nothing is deleted, and the piece counts as work again once it changes."};
    std::string sandbox;
    std::string work;
    bool undo = false;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("work", work, required, "The piece's id");
        visit("undo", undo, "Make it count as work again");
    }

    using Reply = Empty;
};

} // namespace paddock::api
