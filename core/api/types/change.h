#pragma once

#include "core/api/types/dependencies.h"

namespace paddock::api {

enum class ChangeStatus { Added, Modified, Deleted, Renamed };
constexpr auto namesOf(ChangeStatus)
{
    return std::array{"added", "modified", "deleted", "renamed"};
}

/// A reason to look at a change first. Its id is no enum, since resources/flags.toml defines them.
struct Flag {
    static constexpr const char* overlap = "overlap";
    static constexpr const char* massDeletion = "mass-deletion";

    std::string id;
    std::string message;
    bool holdsBack = false;

    bool operator==(const Flag&) const = default;
    void fields(auto& visit)
    {
        visit("id", id, "Such as `your-edit`, or `overlap` if another sandbox has changed the file too");
        visit("message", message, "The reason in words");
        visit("holds_back", holdsBack, "If true, the change is exported only when it is named");
    }
};

struct Hunk {
    std::string id;
    int oldStart = 0;
    int oldLines = 0;
    int newStart = 0;
    int newLines = 0;
    std::string heading;
    std::vector<std::string> lines;

    bool operator==(const Hunk&) const = default;
    void fields(auto& visit)
    {
        visit("id", id, "It lasts as long as the hunk's lines");
        visit("old_start", oldStart, "Its first line in the old side");
        visit("old_lines", oldLines, "How many lines it covers there");
        visit("new_start", newStart, "Its first line in the new side");
        visit("new_lines", newLines, "How many lines it covers there");
        visit("heading", heading, "What git prints after `@@`, such as the enclosing function");
        visit("lines", lines, omitIfEmpty,
              "Only from `review.file` and `compare.file`. Each starts with a space, `+` or `-`, and keeps "
              "its line ending");
    }
};

struct Change {
    static constexpr const char* typeName = "Change";
    std::string path;
    std::string oldPath;
    ChangeStatus status = ChangeStatus::Modified;
    std::string version;
    std::string newVersion;
    std::string oldMode;
    std::string newMode;
    std::uint64_t oldSize = 0;
    std::uint64_t newSize = 0;
    int oldCount = 0;
    int newCount = 0;
    int added = 0;
    int removed = 0;
    std::string summary;
    std::vector<Flag> flags;
    bool ignored = false;
    std::uint64_t files = 1;
    bool selected = false;
    bool conflict = false;
    std::optional<std::vector<std::string>> alsoChangedIn;
    std::optional<std::vector<DependencyChange>> dependencies;
    std::optional<int> unexplainedLines;
    std::string dependencyNote;
    std::vector<Hunk> hunks;

    bool operator==(const Change&) const = default;
    void fields(auto& visit)
    {
        visit("path", path, "Relative to the project");
        visit("old_path", oldPath, nullIfEmpty, "Null unless it was renamed");
        visit("status", status);
        visit("version", version, "Names exactly this content and mode, on both sides");
        visit("new_version", newVersion, nullIfEmpty,
              "The same for the sandbox's side alone, which no export or undo changes. Null if it is not "
              "known");
        visit("old_mode", oldMode, nullIfEmpty,
              "Type and permissions in octal, such as \"100755\", \"120000\" for a link or \"040755\" for a "
              "folder. Null if that side does not exist");
        visit("new_mode", newMode, nullIfEmpty, "The same for the new side");
        visit("old_size", oldSize, "In bytes");
        visit("new_size", newSize, "In bytes");
        visit("old_count", oldCount, "How many lines the old side has, if the lines were compared");
        visit("new_count", newCount, "The same for the new side");
        visit("added", added, "How many lines were added");
        visit("removed", removed, "How many lines were removed");
        visit("summary", summary, nullIfEmpty,
              "A sentence in place of a diff: for a folder, or a file that is binary or over 8 MB");
        visit("flags", flags, "Why to look at it first");
        visit("ignored", ignored, "Whether git ignores it. An ignored folder is one change");
        visit("files", files, "For an ignored folder, how many files changed in it");
        visit("selected", selected, "Whether the default selection holds it");
        visit("conflict", conflict, "Whether the project has changed in a way that cannot be merged with it");
        visit("also_changed_in", alsoChangedIn, omitIfEmpty,
              "Only in a review: the project's other sandboxes that changed it too. If there are any, it has "
              "the flag `overlap`");
        visit("dependencies", dependencies, omitIfEmpty, "Only for a lock file that could be read");
        visit("unexplained_lines", unexplainedLines, omitIfEmpty,
              "With `dependencies`, how many changed lines those do not account for");
        visit("dependency_note", dependencyNote, omitIfEmpty,
              "For a lock file, what `dependencies` leaves unsaid, or why the file could not be read");
        visit("hunks", hunks);
    }
};

/// One side of a change.
struct FileContent {
    Bytes data;

    void fields(auto& visit) { visit("data", data, "The whole file"); }
};

enum class GitWorkKind { Head, Branch, Ref, Stash, Staged, Worktree, Files, Unknown };
constexpr auto namesOf(GitWorkKind)
{
    return std::array{"head", "branch", "ref", "stash", "staged", "worktree", "files", "unknown"};
}

/// A piece of work that a sandbox has outside its files.
struct GitWork {
    static constexpr const char* typeName = "GitWork";
    std::string id;
    GitWorkKind kind = GitWorkKind::Unknown;
    std::string title;
    std::string version;
    std::size_t commits = 0;
    std::size_t changes = 0;
    bool unexported = false;
    std::optional<std::string> problem;

    bool operator==(const GitWork&) const = default;
    void fields(auto& visit)
    {
        visit("id", id, "Stays the same for a branch or worktree. Other methods take it as `work`");
        visit("kind", kind,
              "`head` is the commits under the sandbox's files, and `files` those of an ignored repository");
        visit("title", title, "Such as \"the worktree ../feature\". It holds the sandbox's text");
        visit("version", version, "Changes with its content");
        visit("commits", commits, "How many commits the user lacks");
        visit("changes", changes, "How many files have content that exists nowhere else");
        visit("unexported", unexported, "Whether it still counts as work");
        visit("problem", problem, "For the kind `unknown`, why git could not read it");
    }
};

} // namespace paddock::api
