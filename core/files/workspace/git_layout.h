#pragma once

#include "core/files/workspace/manifest.h"

#include <optional>

/// The list of what git needs in a repository's folder. Whatever else is there stays out.
namespace paddock::workspace {

/// What a folder is for.
enum class GitPlace {
    Outside, ///< It is not git's.
    Top,
    Objects,
    LooseObjects,
    Packs,
    AboutObjects,
    Refs,
    Reftable,
    Logs,      ///< Their lines may quote a URL.
    State,     ///< Of a rebase or the like.
    UsersOwn,  ///< Hooks and info/, which are filtered like the project's files.
    Extension, ///< Of LFS or git-annex, which keep logs and logins beside their objects.
    LargeFiles,
    Modules,
    Worktrees,
    Unlisted, ///< Only what the policy reveals comes in.
};

struct GitAdmission {
    GitPlace inside = GitPlace::Unlisted; ///< For a folder.
    Treatment treatment = Treatment::Copy;
};

/// Empty if git does without it. A folder among the modules is a repository's top if it has a HEAD, which
/// the caller has to see to.
std::optional<GitAdmission> admissionIn(GitPlace place, std::string_view name, bool isFolder);

/// The same for a whole path in a repository's folder outside the sandbox.
bool isNeededByGit(std::string folder, std::string_view path);

/// Whether it is what git and its tools leave lying about, which is not worth naming.
bool isGitLeftover(std::string_view name);
/// Whether a linked worktree shares this path of the common folder. The rest is the main worktree's own.
bool isSharedByWorktrees(std::string_view path);
/// Whether the name is that of HEAD, MERGE_HEAD or another file that names objects at a repository's top.
bool isRootRef(std::string_view name);

} // namespace paddock::workspace
