#pragma once

#include "core/files/git_work/search.h"

#include <set>

/// The worktrees that a sandbox has added to the project's repositories, and the files that they began with.
namespace paddock::git_work {

struct Worktree {
    std::string id;        ///< Stays the same when it is moved or restored.
    std::string gitFolder; ///< As the sandbox has it, like `files`.
    std::string files;
    std::string stored; ///< Where those lie, relative to the workspace's folder.
};

/// Where git has registered them, by the files that it wrote. They have no `stored` yet.
Result<std::vector<Worktree>> registeredWorktrees(const workspace::Workspace& workspace,
                                                  tree::LockedFiles* locked);

/// Those whose files the workspace's folder has: in the project, the home, /tmp, /var/tmp or /dev/shm.
Result<std::vector<Worktree>> storedWorktrees(const workspace::Workspace& workspace,
                                              tree::LockedFiles* locked);

/// A folder with the commit that a worktree began on. It is there after checkOutOrigins().
std::string originFolder(const workspace::Workspace& workspace, const Worktree& worktree);

/// Has git check out the origins that are missing. What git cannot give is left out of them.
Result<> checkOutOrigins(const workspace::Workspace& workspace, const std::vector<Worktree>& worktrees,
                         const Inspect& inspect);

Result<> dropOriginsBut(const workspace::Workspace& workspace, const std::set<std::string>& ids);

} // namespace paddock::git_work
