#pragma once

#include "core/files/git_work/checkouts.h"
#include "core/files/git_work/piece.h"

#include <mutex>

namespace paddock::git_work {
class MemorySaver;
}

namespace paddock::supervisor {

struct Services;

/// What one sandbox keeps in git, and in worktrees. It belongs to the sandbox's strand, as its Files do.
class GitWork {
public:
    struct Found {
        std::vector<git_work::Piece> pieces;
        bool touchesGit = false;
        /// The paths of the review's changes that no pull has brought. Empty if git had nothing to say.
        std::optional<std::vector<std::string>> ownChanges;
    };

    GitWork(Services& services, std::string searchPath)
        : m_services(services), m_searchPath(std::move(searchPath))
    {}

    void setSearchPath(std::string searchPath) { m_searchPath = std::move(searchPath); }

    /// Asks git, unless nothing that it would read has changed. What git cannot answer is a piece too.
    Result<Found> find(review::Review& review);
    /// The same for a review of one of the snapshots of `live`.
    Result<bool> isInSnapshot(review::Review& snapshot, const workspace::Workspace& live);
    /// As find() last saw it.
    Result<git_work::Piece> pieceOf(review::Review& review, const std::string& id);
    Result<std::unique_ptr<review::Review>> reviewOf(review::Review& review, const std::string& id);
    /// Call before a comparison of points that may have a new worktree.
    Result<> keepOrigins(const workspace::Workspace& workspace);
    void forget() { m_last.reset(); }

    /// Puts the saved worktrees back into a new run's root, and keeps saving them while the result lives.
    Result<std::shared_ptr<void>> returnWorktrees(const workspace::Workspace& workspace, int root);
    /// The same for a run that has them already.
    Result<std::shared_ptr<void>> keepSavingWorktrees(const workspace::Workspace& workspace, int root);
    /// Brings the saved copies of a running sandbox's worktrees up to date, and keeps them so while it is
    /// held.
    Result<std::unique_lock<std::mutex>> holdWorktrees();
    /// See git_work::saveWorktrees().
    Result<> saveWorktrees(review::Review& review, int root);

private:
    struct Answer {
        std::optional<std::size_t> fingerprint;
        std::map<std::string, std::string> heads;
        std::vector<git_work::Piece> pieces;
    };

    std::vector<git_work::Place> placesOf(const workspace::Workspace& workspace) const;
    Result<Answer> ask(review::Trees& trees, const git_work::Checkouts& checkouts, const std::string& folder);

    Services& m_services;
    std::string m_searchPath;
    std::optional<Answer> m_last;
    std::shared_ptr<git_work::MemorySaver> m_saver; ///< Of the last run.
};

} // namespace paddock::supervisor
