#include "core/isolation/namespaces/owners.h"

#include "core/base/sys/codec.h"
#include "core/files/tree/root.h"
#include "core/isolation/namespaces/locked_files.h"
#include "core/isolation/namespaces/subordinate_ids.h"

#include <map>
#include <unistd.h>

namespace paddock::boot {
namespace {

struct FormerOwner {
    std::uint64_t inode = 0;
    std::uint32_t user = 0;
    std::uint32_t group = 0;
};
/// By the path in the workspace's folder.
using FormerOwners = std::map<std::string, FormerOwner>;

constexpr const char* storeName = "containers";
constexpr std::size_t largestNote = 256 << 20;

std::string ownersNote(const workspace::Workspace& workspace)
{
    return workspace.folder + "/container-owners-1";
}

/// It exists from a start with containers until their files have been taken.
std::string lentMark(const workspace::Workspace& workspace)
{
    return workspace.folder + "/container-files";
}

FormerOwners notedOwners(const workspace::Workspace& workspace)
{
    return codec::decode<FormerOwners>(sys::readFile(ownersNote(workspace), largestNote).value_or(""))
        .value_or(FormerOwners());
}

Result<> handOver(tree::Root& root, HelperLockedFiles& helper, const std::string& path, uid_t user,
                  gid_t group)
{
    const int parent = TRY(root.folder(sys::parentPath(path)));
    const auto file = TRY(helper.open(parent, sys::baseName(path), O_PATH));
    return helper.changeOwner(file.get(), user, group);
}

} // namespace

std::string engineStoreOf(const workspace::Workspace& workspace)
{
    return sys::joinPath(workspace.folder, storeName);
}

Result<> takeFromContainers(const workspace::Workspace& workspace)
{
    if (!sys::exists(lentMark(workspace)))
        return {};
    const auto ids = SubordinateIds::find();
    if (!ids)
        return {};
    HelperLockedFiles helper;
    auto root = TRY(tree::Root::at(workspace.folder, &helper));
    FormerOwners owners = notedOwners(workspace);
    Result<> outcome;
    std::vector<std::string> waiting{""};
    const auto takeEntry = [&](const std::string& path) -> Result<> {
        const auto status = TRY(root.stat(path));
        if (S_ISDIR(status.st_mode))
            waiting.push_back(path);
        if (!ids->users.holds(status.st_uid) && !ids->groups.holds(status.st_gid))
            return {};
        // Not the top folder, which Paddock itself has to work in.
        if (sys::isWithin(sys::parentPath(sys::joinPath(workspace.folder, path)), workspace.upper))
            owners[path] = {status.st_ino, status.st_uid, status.st_gid};
        return handOver(root, helper, path, ::geteuid(), ::getegid());
    };
    // One file that fails keeps no other from the user.
    const auto note = [&](Result<> taken) {
        if (!taken && !tree::isAbsence(taken.error()))
            outcome = std::move(taken);
    };
    const auto takeFolder = [&](const std::string& folder) -> Result<> {
        const int opened = TRY(root.folder(folder));
        for (const auto& entry : TRY(sys::listFolder(opened)))
            if (!folder.empty() || (entry.name != storeName && entry.name != "snapshots"))
                note(takeEntry(sys::joinPath(folder, entry.name)));
        return {};
    };
    while (!waiting.empty()) {
        const std::string folder = std::move(waiting.back());
        waiting.pop_back();
        note(takeFolder(folder));
    }
    if (!owners.empty())
        TRY(sys::replaceFile(ownersNote(workspace), codec::encode(owners), 0600, sys::Durability::Unsynced));
    return outcome ? sys::removeTree(lentMark(workspace)) : outcome;
}

Result<> returnToContainers(const workspace::Workspace& workspace)
{
    TRY(sys::replaceFile(lentMark(workspace), {}));
    HelperLockedFiles helper;
    auto root = TRY(tree::Root::at(workspace.folder, &helper));
    // The user's subordinate ids may be others by now, and then a file stays theirs.
    for (const auto& [path, owner] : notedOwners(workspace))
        if (const auto status = root.stat(path); status && status->st_ino == owner.inode)
            ignore(handOver(root, helper, path, owner.user, owner.group));
    return sys::removeTree(ownersNote(workspace));
}

} // namespace paddock::boot
