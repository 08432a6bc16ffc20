#include "core/files/git_work/temporary.h"

#include "core/files/git_work/walk.h"
#include "core/files/git_work/worktrees.h"
#include "core/files/tree/layer_copy.h"

#include <algorithm>
#include <cstdio>
#include <fcntl.h>
#include <optional>
#include <set>

namespace paddock::git_work {
namespace {

Result<> clearPlace(const workspace::Workspace& workspace, const Place& place, tree::LockedFiles* locked)
{
    auto root = TRY(tree::Root::at(place.stored, locked));
    const auto worktrees = TRY(checkoutsIn(workspace, locked, root, place.inside));
    std::set<std::string> above{""};
    for (auto folder : worktrees)
        while (above.insert(folder = sys::parentPath(folder)).second) {
        }
    for (const auto& folder : above) {
        if (std::ranges::count(worktrees, folder) > 0)
            continue;
        for (const auto& entry : TRY(sys::listFolder(TRY(root.folder(folder)))))
            if (const auto path = sys::joinPath(folder, entry.name);
                !above.contains(path) && std::ranges::count(worktrees, path) == 0)
                TRY(sys::removeTree(place.stored + '/' + path));
    }
    return {};
}

/// Makes the folders of an absolute path, following no link.
Result<sys::UniqueFd> makeFoldersIn(int root, const std::string& path)
{
    auto folder = TRY(sys::duplicate(root));
    for (std::size_t at = 1; at < path.size();) {
        const auto name = path.substr(at, path.find('/', at) - at);
        at += name.size() + 1;
        ::mkdirat(folder.get(), name.c_str(), 0755);
        folder = TRY(sys::openAt(folder.get(), name, O_PATH | O_DIRECTORY | O_NOFOLLOW));
    }
    return folder;
}

} // namespace

std::string temporaryFolder(const workspace::Workspace& workspace)
{
    return workspace.folder + "/temporary";
}

std::string savedFolder(const workspace::Workspace& workspace)
{
    return temporaryFolder(workspace) + "/saved";
}

Result<std::vector<std::string>> checkoutsIn(const workspace::Workspace& workspace, tree::LockedFiles* locked,
                                             tree::Root& root, const std::string& inside)
{
    std::vector<std::string> found;
    std::optional<std::vector<Worktree>> registered;
    TRY(walk(root, {}, [&](const std::string& folder, std::vector<sys::FolderEntry>& entries) -> Result<> {
        if (!folder.empty() && !registered)
            registered = TRY(registeredWorktrees(workspace, locked));
        if (std::ranges::count(entries, ".git", &sys::FolderEntry::name) > 0 ||
            (!folder.empty() &&
             std::ranges::count(*registered, sys::joinPath(inside, folder), &Worktree::files) > 0)) {
            found.push_back(folder);
            entries.clear();
        }
        return {};
    }));
    return found;
}

std::vector<Place> temporaryPlaces(const workspace::Workspace& workspace)
{
    return {{"/tmp", temporaryFolder(workspace) + "/tmp", {}, true},
            {"/var/tmp", temporaryFolder(workspace) + "/var-tmp", {}, true},
            {"/", savedFolder(workspace), {}, true}};
}

Result<> clearTemporary(const workspace::Workspace& workspace, tree::LockedFiles* locked)
{
    for (const auto& place : temporaryPlaces(workspace))
        if (place.stored != savedFolder(workspace) && sys::isFolder(place.stored))
            TRY(clearPlace(workspace, place, locked));
    return {};
}

bool keepsTemporary(const workspace::Workspace& workspace, tree::LockedFiles* locked)
{
    return std::ranges::any_of(temporaryPlaces(workspace), [&](const Place& place) {
        auto root = tree::Root::at(place.stored, locked);
        if (!root)
            return !tree::isAbsence(root.error());
        const auto found = checkoutsIn(workspace, locked, *root, place.inside);
        return !found || !found->empty();
    });
}

Result<> copyTemporary(const workspace::Workspace& from, const workspace::Workspace& to,
                       tree::LockedFiles* locked)
{
    for (const auto& place : temporaryPlaces(from)) {
        if (!sys::isFolder(place.stored))
            continue;
        auto root = TRY(tree::Root::at(place.stored, locked));
        for (const auto& path : TRY(checkoutsIn(from, locked, root, place.inside))) {
            const auto copy = sys::joinPath(to.folder + place.stored.substr(from.folder.size()), path);
            TRY(sys::makeFolders(sys::parentPath(copy), 0755));
            TRY(tree::copyLayer(sys::fdPath(TRY(root.folder(path))) + "/.", copy, locked));
        }
    }
    return {};
}

Result<> saveWorktrees(review::Trees& trees, std::vector<Place> places, int root)
{
    const auto& workspace = trees.context.workspace;
    const auto saved = savedFolder(workspace);
    const auto fresh = saved + ".new";
    std::erase_if(places, [&](const Place& place) { return place.stored == saved; });
    auto paths = TRY(findCheckouts(trees, places)).unlocated;
    // Git does not know where one has been moved to.
    if (auto memory = sys::openBeneath(root, "dev/shm", O_RDONLY | O_DIRECTORY)) {
        tree::Root inMemory(std::move(*memory), trees.context.locked.get());
        for (const auto& path : TRY(checkoutsIn(workspace, trees.context.locked.get(), inMemory, "/dev/shm")))
            if (!path.empty())
                paths.push_back("/dev/shm/" + path);
    }
    std::ranges::sort(paths, tree::PathOrder());

    TRY(sys::removeTree(fresh));
    TRY(sys::removeTree(temporaryFolder(workspace) + "/memory.shared"));
    for (const auto& path : paths) {
        const auto folder = sys::openBeneath(root, path.substr(1), O_PATH | O_DIRECTORY);
        if (!folder || (!sys::statAt(folder->get(), ".git") && !path.starts_with("/dev/shm/")) ||
            sys::exists(fresh + path))
            continue;
        TRY(sys::makeFolders(sys::parentPath(fresh + path), 0755));
        TRY(tree::copyLayer(sys::fdPath(folder->get()) + "/.", fresh + path, trees.context.locked.get()));
    }
    // The last copy of one that could not be put back is all that there is of it.
    for (const auto& path : paths)
        if (auto earlier = tree::Root::at(saved, nullptr);
            earlier && earlier->folder(path.substr(1)) && !sys::exists(fresh + path)) {
            TRY(sys::makeFolders(sys::parentPath(fresh + path), 0755));
            TRY(tree::copyLayer(saved + path, fresh + path, trees.context.locked.get()));
        }
    if (!sys::exists(fresh))
        return sys::removeTree(saved);
    TRY(sys::makeFolders(saved));
    TRY(check(::renameat2(AT_FDCWD, fresh.c_str(), AT_FDCWD, saved.c_str(), RENAME_EXCHANGE),
              "keeping worktrees"));
    return sys::removeTree(fresh);
}

Result<> returnWorktrees(const workspace::Workspace& workspace, tree::LockedFiles* locked, int root)
{
    const Place place{"/", savedFolder(workspace)};
    if (!sys::isFolder(place.stored))
        return {};
    auto saved = TRY(tree::Root::at(place.stored, locked));
    for (const auto& path : TRY(checkoutsIn(workspace, locked, saved, place.inside))) {
        const auto parent = TRY(makeFoldersIn(root, sys::parentPath('/' + path)));
        if (sys::statAt(parent.get(), sys::baseName(path)))
            continue;
        const auto copy = sys::fdPath(parent.get()) + '/' + sys::baseName(path);
        if (auto copied = tree::copyLayer(place.stored + '/' + path, copy, locked); !copied) {
            // The next save would take half a copy for the worktree, and replace the whole one.
            ignore(sys::removeTree(copy));
            return fail(copied.error());
        }
    }
    return {};
}

} // namespace paddock::git_work
