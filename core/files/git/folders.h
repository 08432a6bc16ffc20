#pragma once

#include <functional>
#include <optional>
#include <string>

/// Finding a checkout's repository without running git.
namespace paddock::git {

struct Folders {
    std::string own;    ///< With HEAD and the index.
    std::string common; ///< With the objects and branches. The same, except in a linked worktree.
};

/// As real paths. Empty if `top`, an absolute path, is no checkout.
std::optional<Folders> foldersOnDisk(const std::string& top);

/// For a tree that need not be on disk, as paths in `project`. `read` gives a regular file's content by such
/// a path, or "". A folder that lies outside the project is "", and both are if `top` is no checkout.
Folders foldersInProject(const std::string& project, const std::string& top,
                         const std::function<std::string(const std::string&)>& read);

} // namespace paddock::git
