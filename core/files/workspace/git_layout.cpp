#include "core/files/workspace/git_layout.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <array>

namespace paddock::workspace {
namespace {

bool isAmong(std::string_view name, std::initializer_list<std::string_view> names)
{
    return std::ranges::find(names, name) != names.end();
}

bool isHexOf(std::string_view name, std::size_t size)
{
    return name.size() == size && name.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::optional<GitAdmission> admissionAtTop(std::string_view name, bool isFolder)
{
    using enum GitPlace;
    constexpr std::array<std::pair<std::string_view, GitPlace>, 17> folders{{{"objects", Objects},
                                                                             {"refs", Refs},
                                                                             {"reftable", Reftable},
                                                                             {"logs", Logs},
                                                                             {"remotes", Logs},
                                                                             {"branches", Logs},
                                                                             {"hooks", UsersOwn},
                                                                             {"info", UsersOwn},
                                                                             {"lfs", Extension},
                                                                             {"annex", Extension},
                                                                             {"modules", Modules},
                                                                             {"worktrees", Worktrees},
                                                                             {"rebase-merge", State},
                                                                             {"rebase-apply", State},
                                                                             {"sequencer", State},
                                                                             {"rr-cache", Refs},
                                                                             {"NOTES_MERGE_WORKTREE", Refs}}};
    // Any of them may be a link.
    for (const auto& [known, place] : folders)
        if (name == known)
            return GitAdmission{place};
    if (isFolder)
        return std::nullopt;
    if (name == "config" || name == "config.worktree")
        return GitAdmission{.treatment = Treatment::GitConfig};
    if (isAmong(name, {"FETCH_HEAD", "MERGE_MSG", "SQUASH_MSG"}))
        return GitAdmission{.treatment = Treatment::GitLog};
    if (isRootRef(name) || name.starts_with("sharedindex.") ||
        isAmong(name, {"index", "packed-refs", "shallow", "description", "commondir", "gitdir", "locked",
                       "MERGE_MODE", "MERGE_RR"}))
        return GitAdmission();
    return std::nullopt;
}

} // namespace

std::optional<GitAdmission> admissionIn(GitPlace place, std::string_view name, bool isFolder)
{
    using enum GitPlace;
    const auto when = [](bool listed, GitPlace inside, Treatment treatment = Treatment::Copy) {
        return listed ? std::optional(GitAdmission{inside, treatment}) : std::nullopt;
    };
    switch (place) {
    case Top:
        return admissionAtTop(name, isFolder);
    case Objects:
        return when(name == "pack" || name == "info" || isHexOf(name, 2), name == "pack"   ? Packs
                                                                          : name == "info" ? AboutObjects
                                                                                           : LooseObjects);
    case LooseObjects:
        return when(isHexOf(name, 38) || isHexOf(name, 62), Unlisted, Treatment::GitObject);
    case Packs:
        if (name.starts_with("multi-pack-index"))
            return GitAdmission{Packs};
        return when(!name.starts_with("tmp") && !name.starts_with('.') &&
                        isAmong(name.substr(name.rfind('.') + 1),
                                {"pack", "idx", "rev", "bitmap", "keep", "promisor", "mtimes"}),
                    Unlisted, Treatment::GitObject);
    case AboutObjects:
        return when(name == "alternates" || name == "packs" || name.starts_with("commit-graph") ||
                        name.ends_with(".graph"),
                    AboutObjects);
    case Reftable:
        return when(name == "tables.list" || name.ends_with(".ref") || name.ends_with(".log"), Unlisted);
    case Logs:
        return GitAdmission{Logs, Treatment::GitLog};
    case Extension:
        return when(name == "objects", LargeFiles);
    case LargeFiles:
        return GitAdmission{LargeFiles, isHexOf(name, 64) ? Treatment::GitObject : Treatment::Copy};
    case Modules:
        return when(isFolder, Modules);
    case Worktrees:
        return when(isFolder, Top);
    case Refs:
    case State:
    case UsersOwn:
        return GitAdmission{place};
    case Outside:
    case Unlisted:
        break;
    }
    return std::nullopt;
}

bool isNeededByGit(std::string folder, std::string_view path)
{
    auto place = GitPlace::Top;
    for (const auto& name : text::split(path, '/')) {
        folder += '/' + name;
        const auto admission = admissionIn(place, name, sys::isFolder(folder));
        if (!admission)
            return false;
        place = admission->inside == GitPlace::Modules && sys::exists(folder + "/HEAD") ? GitPlace::Top
                                                                                        : admission->inside;
    }
    return true;
}

bool isGitLeftover(std::string_view name)
{
    return name.ends_with("_EDITMSG") || name.starts_with("gc.") || name.starts_with("fsmonitor") ||
           name.ends_with(".cache") || name.ends_with(".swp") || name == "lost-found";
}

bool isSharedByWorktrees(std::string_view path)
{
    const auto own = {"refs/bisect", "refs/worktree", "refs/rewritten", "logs/HEAD", "info/sparse-checkout"};
    if (std::ranges::any_of(own, [&](const char* folder) { return sys::isWithin(path, folder); }))
        return false;
    return isAmong(path.substr(0, path.find('/')),
                   {"objects", "refs", "packed-refs", "config", "hooks", "info", "logs", "shallow", "lfs",
                    "annex", "rr-cache", "reftable", "remotes", "branches"});
}

bool isRootRef(std::string_view name)
{
    return name.starts_with("BISECT_") ||
           isAmong(name, {"HEAD", "ORIG_HEAD", "FETCH_HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD",
                          "REBASE_HEAD", "AUTO_MERGE", "MERGE_AUTOSTASH", "NOTES_MERGE_REF",
                          "NOTES_MERGE_PARTIAL"});
}

} // namespace paddock::workspace
