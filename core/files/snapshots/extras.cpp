#include "core/files/snapshots/extras.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/files/snapshots/selection.h"
#include "core/files/snapshots/unpacking.h"

#include <cstdio>
#include <unistd.h>

namespace paddock::snapshots {
namespace {

/// The file of the home paths has the first name until the home is rid of them, and then the second.
constexpr const char* pathsToClear = "/paths-to-clear";
constexpr const char* pathsToFill = "/paths-to-fill";
constexpr const char* worktreePaths = "/worktrees";
constexpr const char* stagedNote = "/note";

Result<std::vector<std::string>> readPaths(const std::string& file)
{
    auto paths = text::split(TRY(sys::readFile(file)), '\0');
    std::erase(paths, "");
    return paths;
}

Result<> writePaths(const std::string& file, const std::vector<std::string>& paths)
{
    std::string text;
    for (const auto& path : paths)
        text += path + '\0';
    return sys::writeFileAt(AT_FDCWD, file, text, 0600);
}

Result<Selection> selectionIn(const std::string& staged, const char* homePaths)
{
    auto selection = TRY(Selection::ofHome(TRY(readPaths(staged + homePaths))));
    if (TRY(isThere(staged + worktreePaths)))
        for (auto& path : TRY(readPaths(staged + worktreePaths)))
            selection.add(std::move(path));
    return selection;
}

Result<sys::UniqueFd> openToChange(int parent, const std::string& name, mode_t mode)
{
    if ((mode & S_IRWXU) != S_IRWXU)
        TRY(check(::fchmodat(parent, name.c_str(), (mode & 07777) | S_IRWXU, 0), "setting a mode"));
    return sys::openAt(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
}

Result<> clearSelected(int folder, const std::string& path, const Selection& selection)
{
    for (const auto& entry : TRY(sys::listFolder(folder))) {
        const auto inner = sys::joinPath(path, entry.name);
        const auto reach = selection.reachOf(inner);
        if (reach == Selection::Reach::Whole)
            TRY(sys::removeTree(sys::fdPath(folder) + '/' + entry.name));
        if (reach != Selection::Reach::Through)
            continue;
        if (const auto mode = TRY(sys::statAt(folder, entry.name)).st_mode; S_ISDIR(mode)) {
            const auto opened = TRY(openToChange(folder, entry.name, mode));
            TRY(clearSelected(opened.get(), inner, selection));
        }
    }
    return {};
}

/// What stands in the folder's place gives way.
Result<sys::UniqueFd> makeWay(int parent, const std::string& name)
{
    const auto status = sys::statAt(parent, name);
    if (!status && status.error().errnum() != ENOENT)
        return fail(status.error());
    if (status && S_ISDIR(status->st_mode))
        return openToChange(parent, name, status->st_mode);
    if (status)
        TRY(check(::unlinkat(parent, name.c_str(), 0), "removing", name));
    TRY(check(::mkdirat(parent, name.c_str(), 0700), "making", name));
    return openToChange(parent, name, S_IRWXU);
}

Result<> moveWhole(int from, int to, const std::string& name)
{
    // A folder that its owner cannot write to cannot be moved.
    const auto mode = TRY(sys::statAt(from, name)).st_mode;
    const bool isShut = S_ISDIR(mode) && (mode & S_IWUSR) == 0;
    if (isShut)
        TRY(check(::fchmodat(from, name.c_str(), (mode & 07777) | S_IWUSR, 0), "setting a mode"));
    TRY(check(::renameat(from, name.c_str(), to, name.c_str()), "putting back", name));
    return isShut ? check(::fchmodat(to, name.c_str(), mode & 07777, 0), "setting a mode") : Result<>();
}

Result<> moveSelected(int from, int to, const std::string& path, const Selection& selection)
{
    for (const auto& entry : TRY(sys::listFolder(from))) {
        const auto inner = sys::joinPath(path, entry.name);
        const auto reach = selection.reachOf(inner);
        if (reach == Selection::Reach::Whole)
            TRY(moveWhole(from, to, entry.name));
        if (reach != Selection::Reach::Through)
            continue;
        const auto source = TRY(openToChange(from, entry.name, S_IRWXU));
        const auto target = TRY(makeWay(to, entry.name));
        TRY(moveSelected(source.get(), target.get(), inner, selection));
    }
    return {};
}

} // namespace

std::vector<std::string> outsidePaths(const std::vector<git_work::Worktree>& worktrees)
{
    std::vector<std::string> paths;
    for (const auto& worktree : worktrees)
        if (tree::isBeneath(worktree.stored, homeName) || tree::isBeneath(worktree.stored, temporaryName))
            paths.push_back(worktree.stored);
    return paths;
}

Result<> unpackOutside(const SnapshotStore& snapshotStore, const Snapshot& snapshot, const std::string& to)
{
    const auto top = TRY(snapshotStore.filesOf(snapshot)).value_or(Listing());
    Packs packs(snapshotStore.dataFolder());
    for (const char* name : {homeName, temporaryName})
        if (const Entry* folder = top.find(name))
            TRY(unpack(packs, *folder, sys::joinPath(to, name)));
    return {};
}

Result<> stageExtras(const review::Context& live, const Snapshot& snapshot, const std::string& staged)
{
    if (snapshot.note.empty())
        return {};
    TRY(sys::makeFolders(staged));
    TRY(unpackOutside(SnapshotStore(live.workspace), snapshot, staged));
    TRY(writePaths(staged + pathsToClear, snapshot.homePaths));
    if (snapshot.worktrees) {
        auto both = TRY(git_work::storedWorktrees(live.workspace, live.locked.get()));
        both.insert(both.end(), snapshot.worktrees->begin(), snapshot.worktrees->end());
        TRY(writePaths(staged + worktreePaths, outsidePaths(both)));
    }
    return sys::writeFileAt(AT_FDCWD, staged + stagedNote, snapshot.note, 0600);
}

Result<> applyExtras(const std::string& staged, const std::string& folder)
{
    if (!TRY(isThere(staged + stagedNote)))
        return {};
    const auto live = TRY(sys::openFolder(folder));
    if (TRY(isThere(staged + pathsToClear))) {
        TRY(clearSelected(live.get(), "", TRY(selectionIn(staged, pathsToClear))));
        TRY(check(::rename((staged + pathsToClear).c_str(), (staged + pathsToFill).c_str()), "moving",
                  staged));
    }
    const auto source = TRY(sys::openFolder(staged));
    TRY(moveSelected(source.get(), live.get(), "", TRY(selectionIn(staged, pathsToFill))));
    TRY(sys::makeFolders(folder + "/turns"));
    return check(::rename((staged + stagedNote).c_str(), (folder + "/turns/head").c_str()), "moving", staged);
}

} // namespace paddock::snapshots
