#include "core/files/workspace/volumes.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/base/sys/reclaim.h"

#include <algorithm>
#include <cstdio>
#include <mutex>

namespace paddock::storage {
namespace {

constexpr std::string_view unlistedPrefix = "removed-";

Result<std::vector<sys::FolderEntry>> volumeEntries(const std::string& folder)
{
    if (!sys::exists(folder))
        return std::vector<sys::FolderEntry>();
    return sys::listFolder(TRY(sys::openFolder(folder)).get());
}

} // namespace

Result<std::string> Volumes::open(const std::string& project, const std::string& name) const
{
    const bool shared = name.starts_with('@');
    const auto owner = m_folder + '/' + (shared ? "shared" : digest::sha256(project).substr(0, 16));
    auto folder = owner + '/' + name;
    TRY(sys::makeFolders(folder));
    if (!shared && !sys::exists(owner + "/.project"))
        TRY(sys::replaceFile(owner + "/.project", project));
    // A sandbox may have locked the others out.
    sys::reclaim(AT_FDCWD, folder);
    if (const auto mode = TRY(sys::statAt(AT_FDCWD, folder)).st_mode; (mode & 0700) != 0700)
        TRY(check(::chmod(folder.c_str(), (mode & 0777) | 0700), "opening the volume", name));
    return folder;
}

Result<std::vector<Volume>> Volumes::list() const
{
    std::vector<Volume> all;
    for (const auto& owner : TRY(volumeEntries(m_folder))) {
        if (owner.name.starts_with(unlistedPrefix))
            continue;
        const auto folder = m_folder + '/' + owner.name;
        const auto project = sys::readFile(folder + "/.project").value_or("");
        for (const auto& entry : TRY(volumeEntries(folder)))
            if (!entry.name.starts_with('.'))
                all.push_back({entry.name, project, folder + '/' + entry.name});
    }
    std::ranges::sort(all, {}, [](const Volume& volume) { return std::tie(volume.project, volume.name); });
    return all;
}

Result<> Volumes::unlist(const Volume& volume) const
{
    const auto aside = m_folder + '/' + std::string(unlistedPrefix) + sys::randomHex(6);
    sys::reclaim(AT_FDCWD, volume.folder);
    ::chmod(volume.folder.c_str(), 0700);
    return check(::rename(volume.folder.c_str(), aside.c_str()), "removing the volume", volume.name);
}

Result<> Volumes::purge() const
{
    static std::mutex purging;
    const std::scoped_lock lock(purging);
    for (const auto& entry : TRY(volumeEntries(m_folder)))
        if (entry.name.starts_with(unlistedPrefix))
            TRY(sys::removeTree(m_folder + '/' + entry.name));
    return {};
}

} // namespace paddock::storage
