#include "core/files/git_work/worktrees.h"

#include "core/base/digest/sha256.h"
#include "core/base/resources/resources.h"
#include "core/files/git_work/temporary.h"
#include "core/files/git_work/walk.h"
#include "core/files/workspace/file_kinds.h"

#include <algorithm>
#include <cstdio>

namespace paddock::git_work {
namespace {

std::string originsFolder(const workspace::Workspace& workspace)
{
    return workspace.folder + "/worktree-origins";
}

/// Empty if the workspace's folder has no place for them.
std::string storedPathOf(const workspace::Workspace& workspace, const std::string& files)
{
    const auto home = sys::realPath(workspace.options.home).value_or(workspace.options.home);
    std::vector<Place> places{{workspace.project, workspace.upper},
                              {home, workspace.folder + "/home"},
                              {"/dev/shm", savedFolder(workspace) + "/dev/shm"}};
    std::ranges::copy_if(temporaryPlaces(workspace), std::back_inserter(places),
                         [](const Place& place) { return place.inside != "/"; });
    const auto place = std::ranges::find_if(places, [&](const Place& candidate) {
        return !candidate.inside.empty() && sys::isWithin(files, candidate.inside);
    });
    if (place == places.end() || files == place->inside || sys::isWithin(workspace.project, files) ||
        !tree::isBeneath(place->stored, workspace.folder))
        return {};
    return place->stored.substr(workspace.folder.size() + 1) + files.substr(place->inside.size());
}

} // namespace

Result<std::vector<Worktree>> registeredWorktrees(const workspace::Workspace& workspace,
                                                  tree::LockedFiles* locked)
{
    auto upper = TRY(tree::Root::at(workspace.upper, locked));
    std::vector<Worktree> found;
    TRY(walk(upper, {}, [&](const std::string& folder, std::vector<sys::FolderEntry>& entries) -> Result<> {
        if (const auto named =
                sys::parentPath(folder).ends_with("/worktrees") ? readSmall(upper, folder + "/gitdir") : "";
            !named.empty()) {
            Worktree& worktree = found.emplace_back();
            worktree.gitFolder = sys::joinPath(workspace.project, folder);
            worktree.files = sys::parentPath(linkedGitFolder(worktree.gitFolder, "gitdir: " + named));
            // Git writes this file once, so it tells a worktree from an earlier one of its name.
            if (const auto made = upper.stat(folder + "/commondir"))
                worktree.id = digest::sha256(folder + ' ' + std::to_string(tree::nanoseconds(made->st_mtim)))
                                  .substr(0, 16);
        }
        const bool isOutput =
            !folder.empty() && std::ranges::count(entries, "CACHEDIR.TAG", &sys::FolderEntry::name) > 0;
        std::erase_if(entries, [&](const auto& entry) {
            return isOutput || entry.name == "objects" ||
                   (!folder.contains(".git") && workspace::regionNamed(entry.name) != workspace::Region::Own);
        });
        return {};
    }));
    std::ranges::sort(found, {}, &Worktree::files);
    return found;
}

Result<std::vector<Worktree>> storedWorktrees(const workspace::Workspace& workspace,
                                              tree::LockedFiles* locked)
{
    auto found = TRY(registeredWorktrees(workspace, locked));
    auto root = TRY(tree::Root::at(workspace.folder, locked));
    for (auto& worktree : found)
        worktree.stored = storedPathOf(workspace, worktree.files);
    std::erase_if(found, [&](const Worktree& worktree) {
        return worktree.id.empty() || !tree::isPlainPath(worktree.stored) ||
               linkedGitFolder(worktree.files, readSmall(root, worktree.stored + "/.git")) !=
                   worktree.gitFolder;
    });
    return found;
}

std::string originFolder(const workspace::Workspace& workspace, const Worktree& worktree)
{
    return sys::joinPath(originsFolder(workspace), worktree.id);
}

Result<> checkOutOrigins(const workspace::Workspace& workspace, const std::vector<Worktree>& worktrees,
                         const Inspect& inspect)
{
    Inspection inspection{.workspace = workspace,
                          .out = originsFolder(workspace) + "/new",
                          .argv = {"sh", "-c", std::string(resources::get("scripts/worktree-origins.sh")),
                                   "worktree-origins", Inspection::outPath}};
    for (const auto& worktree : worktrees)
        inspection.argv.push_back(worktree.gitFolder);
    TRY(sys::removeTree(inspection.out));
    TRY(sys::makeFolders(inspection.out));
    TRY(inspect(inspection));
    for (std::size_t at = 0; at < worktrees.size(); ++at) {
        const auto made = sys::joinPath(inspection.out, std::to_string(at));
        if (!S_ISDIR(TRY(sys::statAt(AT_FDCWD, made)).st_mode))
            return fail(Error::Code::Protocol, "git's answer is damaged");
        TRY(check(::rename(made.c_str(), originFolder(workspace, worktrees[at]).c_str()), "moving", made));
    }
    return sys::removeTree(inspection.out);
}

Result<> dropOriginsBut(const workspace::Workspace& workspace, const std::set<std::string>& ids)
{
    const auto folder = sys::openFolder(originsFolder(workspace));
    if (!folder)
        return {};
    for (const auto& entry : TRY(sys::listFolder(folder->get())))
        if (!ids.contains(entry.name))
            TRY(sys::removeTree(sys::joinPath(originsFolder(workspace), entry.name)));
    return {};
}

} // namespace paddock::git_work
