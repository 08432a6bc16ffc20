#pragma once

#include "core/files/review/review.h"

namespace paddock::git_work {

/// One branch, stash, index or worktree that differs from what the sandbox was given.
struct Piece {
    /// Pulled is what the remote has changed beneath HEAD. It is never work, and is not shown.
    enum class Kind { Head, Branch, Ref, Stash, Staged, Worktree, Files, Pulled, Unknown };

    std::string id; ///< Stays the same while the piece changes.
    Kind kind = Kind::Unknown;
    std::string version;  ///< Changes with its content.
    std::string beneath;  ///< For a worktree, the version of the commits that its files go on from.
    std::string title;    ///< Such as "the branch f in lib". It holds the sandbox's text.
    std::string checkout; ///< Where in the project its files belong.
    std::string start;    ///< The user's commit that it builds on, or empty.
    std::size_t commits = 0;
    std::vector<std::string> paths; ///< In the project, of the files that the sandbox changed there.
    std::string problem;            ///< Why git could not tell, for Kind::Unknown.
    std::string folder;             ///< Has both sides of the changed files.

    std::size_t changes = 0; ///< How many of `paths` have content that exists nowhere else.
    bool isWork = true;

    std::string before() const { return folder + "/before"; }
    std::string after() const { return folder + "/upper"; }
};

/// As the API has it, such as "worktree".
std::string_view nameOf(Piece::Kind kind);

/// Where a workspace keeps its pieces, each in a folder named by its id.
std::string piecesFolder(const workspace::Workspace& workspace);

/// A review in which a piece's files are the changes. It has baselines and an undo of its own.
Result<std::unique_ptr<review::Review>> reviewOf(review::Review& sandbox, const Piece& piece);

/// Says that the user does not want a piece as it is now, or takes that back. Nothing is deleted.
Result<> setDiscarded(const Piece& piece, bool discarded);
bool isDiscarded(const Piece& piece);

/// The pieces that git no longer has, but whose exported files only this sandbox has again: the export was
/// taken back, or its branch deleted.
Result<std::vector<Piece>> returnedPieces(review::Review& sandbox, const std::vector<Piece>& inGit);

/// The reviews of the pieces from which something has been exported, whether or not git still has them.
std::vector<std::unique_ptr<review::Review>>
exportedReviews(const workspace::Workspace& workspace, const std::shared_ptr<workspace::LockedFiles>& locked);

} // namespace paddock::git_work
