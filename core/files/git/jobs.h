#pragma once

#include "core/base/confined/worker.h"
#include "core/files/git/text.h"

#include <set>

/// What paddock-worker does with a project's files. core/files/parsers has the other side.
namespace paddock::jobs {

/// The start of a key, and how many letters must follow it.
struct Token {
    std::string start;
    std::uint32_t length = 0;
};
/// What added lines hold.
struct Findings {
    bool hiddenCharacters = false;
    std::set<std::uint32_t> tokens; ///< Indexes.

    bool areAmong(const std::vector<Token>& sought) const
    {
        return tokens.empty() || *tokens.rbegin() < sought.size();
    }
};

/// The hunks are proved to turn `before` into `after`, so that no change can be kept from the user.
struct Compare {
    static constexpr std::string_view name = "compare";
    std::string before, after;
    std::vector<Token> tokens;
    struct Reply {
        std::vector<diff::Hunk> hunks; ///< Without ids.
        Findings found;
    };
    bool admits(const Reply& reply) const;
};

/// Looks through the lines that git's patches add.
struct ScanPatches {
    static constexpr std::string_view name = "scan-patches";
    std::string patches;
    std::vector<Token> tokens;
    using Reply = Findings;
    bool admits(const Reply& reply) const { return reply.areAmong(tokens); }
};

/// The result is proved to have no line but the two sides' and markers, so that nothing unread is exported.
struct Merge {
    static constexpr std::string_view name = "merge";
    std::string base, ours, theirs;
    std::string ourLabel, theirLabel;
    std::optional<diff::Favour> favour;
    using Reply = diff::Merged;
    bool admits(const Reply& reply) const;
};

/// A three-way merge that also takes changes which git finds too close: those of neighbouring lines, of
/// different words in one line, and lines that both sides add in one place. Empty if there is a conflict.
struct MergeClosely {
    static constexpr std::string_view name = "merge-closely";
    std::string base, first, second;
    using Reply = std::optional<std::string>;
    bool admits(const Reply& /*reply*/) const { return true; }
};

/// A patch's part from "GIT binary patch" on. It is proved to name no other file.
struct EncodeBinary {
    static constexpr std::string_view name = "encode-binary";
    std::string before, after;
    using Reply = std::string;
    bool admits(const Reply& reply) const;
};

/// `now` without what turned `before` into `after`. Unlike a merge it has no conflicts: lines that were
/// written since stay, even right beside the others.
struct Without {
    static constexpr std::string_view name = "without";
    std::string now, before, after;
    using Reply = std::string;
    bool admits(const Reply& reply) const
    {
        return reply.size() <= now.size() + before.size() + after.size();
    }
};

/// Whether `proposed` takes back one of the edits that turned `original` into `edited`: it drops half of
/// the lines that the edit wrote, or brings back half of those that it removed. A line that was moved, or
/// changed so that it can still be recognised, is not dropped.
struct TakesBack {
    static constexpr std::string_view name = "takes-back";
    std::string original;
    std::string edited;
    /// A line of an edit that one of these lacks is no longer there to lose.
    std::string current, seen;
    std::string proposed;
    /// An earlier state of `edited`. What an edit has gained since counts as an edit by itself, too.
    std::string earlier;
    using Reply = bool;
    bool admits(Reply /*reply*/) const { return true; }
};

/// Whether `other` has gained and lost the lines that `after` has, and has them in that order, whatever else
/// has changed in it.
struct HasSameEdits {
    static constexpr std::string_view name = "has-same-edits";
    std::string before, after, other;
    using Reply = bool;
    bool admits(Reply /*reply*/) const { return true; }
};

/// The text of a script in a package.json, with those that run before and after it; empty if there is none.
struct PackageScript {
    static constexpr std::string_view name = "package-script";
    std::string package, script;
    using Reply = std::string;
    bool admits(const Reply& reply) const { return reply.size() <= package.size(); }
};

/// As git::Patterns::match(), for the text of a .gitignore.
struct MatchRules {
    static constexpr std::string_view name = "match-rules";
    std::string rules, path;
    bool isFolder = false;
    bool anyCase = false;
    using Reply = std::optional<bool>;
    bool admits(const Reply& /*reply*/) const { return true; }
};

/// Whether the only rule of a .gitignore is "*".
struct IgnoresAll {
    static constexpr std::string_view name = "ignores-all";
    std::string rules;
    using Reply = bool;
    bool admits(Reply /*reply*/) const { return true; }
};

/// The commit of a reflog's first entry. Empty if git has dropped the one that starts from no commit.
struct FirstCommit {
    static constexpr std::string_view name = "first-commit";
    std::string reflog;
    using Reply = std::optional<std::string>;
    bool admits(const Reply& reply) const { return !reply || reply->size() <= reflog.size(); }
};

/// The sorted paths of an index; none if it is damaged.
struct ListIndex {
    static constexpr std::string_view name = "list-index";
    std::string index;
    using Reply = std::vector<std::string>;
    bool admits(const Reply& reply) const { return std::ranges::is_sorted(reply); }
};

/// The commits of a file such as "shallow".
struct ListCommits {
    static constexpr std::string_view name = "list-commits";
    std::string lines;
    using Reply = std::set<std::string>;
    bool admits(const Reply& reply) const;
};

/// Whether a repository's settings name a server or the project as a remote.
struct NamesRemote {
    static constexpr std::string_view name = "names-remote";
    std::string config, project;
    using Reply = bool;
    bool admits(Reply /*reply*/) const { return true; }
};

/// A piece's file "about", from find-git-work.sh. Empty if it is damaged.
struct ReadPiece {
    static constexpr std::string_view name = "read-piece";
    std::string about;
    struct Piece {
        std::string kind, name, key, top;
        std::uint64_t commits = 0;
        std::string start; ///< Hexadecimal digits, or empty.
        std::string version, beneath, outside;
    };
    using Reply = std::optional<Piece>;
    bool admits(const Reply& reply) const;
};

/// Paths that each end in a NUL. They may lead anywhere.
struct ListPaths {
    static constexpr std::string_view name = "list-paths";
    std::string list;
    using Reply = std::vector<std::string>;
    bool admits(const Reply& reply) const { return reply.size() <= list.size(); }
};

/// The output of take-commits.sh. Empty if it is damaged.
struct ReadGitFiles {
    static constexpr std::string_view name = "read-git-files";
    std::string output;
    struct File {
        bool isOwn = false; ///< In the checkout's own git folder, and else in the common one.
        std::string path;   ///< It may lead anywhere.
        std::optional<std::string> before;
        std::string after;
    };
    struct Outcome {
        std::string verdict;
        std::vector<File> files; ///< If the verdict is "ready".
    };
    using Reply = std::optional<Outcome>;
    bool admits(const Reply& /*reply*/) const { return true; }
};

} // namespace paddock::jobs

template <>
inline constexpr std::optional<paddock::diff::Favour> paddock::codec::last<paddock::diff::Favour> =
    paddock::diff::Favour::Theirs;
