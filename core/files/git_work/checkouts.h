#pragma once

#include "core/files/review/trees.h"

/// The work that a sandbox keeps in git and that its review does not show: commits under any ref, stashes,
/// staged content, and the files of worktrees and of ignored repositories.
namespace paddock::git_work {

/// A folder outside the project that a sandbox writes to, and that outlasts its run.
struct Place {
    std::string inside;
    std::string stored;
    /// If it is not empty, `stored` is shared with other sandboxes, and this one's writes are in this layer
    /// above it.
    std::string own;
    bool isTemporary = false; ///< Like /tmp.
};

/// A repository or worktree that the sandbox has touched. Paths are absolute, as the sandbox has them.
struct Checkout {
    enum class Role {
        Reviewed, ///< The review shows its files, or it has none.
        Users,    ///< It came with the project, but git ignores it there.
        Worktree, ///< The sandbox added it to one of the project's repositories, or made it in such a one.
        Orphan,   ///< The same, but the repository has forgotten it.
        Doubtful, ///< A new clone or copy in a temporary or a build's folder, as builds make them too.
        Made, ///< A new repository where neither builds nor tests put theirs, and the review does not show
              ///< it.
    };

    std::string gitFolder;
    std::string files; ///< May be empty.
    Role role = Role::Reviewed;
    std::vector<std::string> stored; ///< The layers that have the files, if they are outside the project.
    std::string witness;             ///< Then one of its files, by which a mount of them is recognised,
    tree::Node witnessNode;          ///< and that file's stat data.

    /// Whether it is a further checkout of a whole repository, and not a repository within one.
    bool isLinked() const
    {
        const bool isOwnWorktree =
            role == Role::Worktree && gitFolder.contains("/worktrees/") &&
            gitFolder.find('/', gitFolder.rfind("/worktrees/") + 11) == std::string::npos;
        return isOwnWorktree || role == Role::Orphan;
    }
};

struct Checkouts {
    std::vector<Checkout> all;
    std::vector<std::string> unlocated; ///< Worktrees that git knows of, and that are in no Place.
    bool touchesGit = false;            ///< Anything but an index has been written in a git folder.
    std::int64_t lastObject = 0;        ///< When git last stored an object, by the file clock.
    /// Changes with all that git's answers depend on. Empty while a write could still go unnoticed.
    std::optional<std::size_t> fingerprint;
};

/// Only finds the folders, so that git can be asked about them. It costs what the sandbox has written.
Result<Checkouts> findCheckouts(review::Trees& trees, const std::vector<Place>& places);

} // namespace paddock::git_work
