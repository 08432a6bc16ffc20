#pragma once

#include "core/files/git_work/checkouts.h"

/// Keeping the worktrees and repositories that an agent made in places that are emptied when its sandbox
/// stops.
namespace paddock::git_work {

/// The folder that holds the sandbox's /tmp and /var/tmp.
std::string temporaryFolder(const workspace::Workspace& workspace);

/// The folder that holds copies of the worktrees which lie anywhere else, by their absolute paths.
std::string savedFolder(const workspace::Workspace& workspace);

/// The repositories and worktrees beneath `root`, which the sandbox has at `inside`, without those that lie
/// in another. A worktree that git knows of needs no ".git".
Result<std::vector<std::string>> checkoutsIn(const workspace::Workspace& workspace, tree::LockedFiles* locked,
                                             tree::Root& root, const std::string& inside);

/// /tmp, /var/tmp, and the copies that saveWorktrees() made.
std::vector<Place> temporaryPlaces(const workspace::Workspace& workspace);

/// Empties /tmp and /var/tmp of a sandbox that does not run, but for git's repositories and worktrees.
Result<> clearTemporary(const workspace::Workspace& workspace, tree::LockedFiles* locked);

/// Whether those would keep anything. When in doubt, they would.
bool keepsTemporary(const workspace::Workspace& workspace, tree::LockedFiles* locked);

/// Gives a fork what those would keep. The source must stand still.
Result<> copyTemporary(const workspace::Workspace& from, const workspace::Workspace& to,
                       tree::LockedFiles* locked);

/// Copies the worktrees that lie in none of the places, such as one in /dev/shm, out of a sandbox whose
/// processes have ended. `root` is its root folder.
Result<> saveWorktrees(review::Trees& trees, std::vector<Place> places, int root);

/// Puts those back into a new root, before anything runs there.
Result<> returnWorktrees(const workspace::Workspace& workspace, tree::LockedFiles* locked, int root);

} // namespace paddock::git_work
