#include "core/files/workspace/image_layers.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/base/sys/reclaim.h"
#include "core/files/tree/blobs.h"

#include <algorithm>
#include <dirent.h>
#include <functional>
#include <mutex>
#include <tuple>
#include <unistd.h>

namespace paddock::storage {
namespace {

/// For one project.
constexpr std::int64_t mostLayerBytes = std::int64_t{10} << 30;

/// `room` is what may still be copied, since a sandbox can offer a sparse file of any size.
Result<> takeOfferedLayers(const std::string& folder, journal::Blobs& shared, std::int64_t& room)
{
    const auto offered = TRY(sys::openFolder(folder));
    for (const auto& entry : TRY(sys::listFolder(offered.get()))) {
        if (entry.type != DT_REG)
            continue;
        const auto file = sys::openBeneath(offered.get(), entry.name, O_RDONLY | O_NONBLOCK | O_NOCTTY);
        ::unlinkat(offered.get(), entry.name.c_str(), 0);
        if (!file)
            continue;
        if (const auto status = TRY(sys::statAt(file->get()));
            S_ISREG(status.st_mode) && status.st_size <= room) {
            room -= status.st_size;
            TRY(shared.addFile(file->get()));
        }
    }
    return {};
}

Result<> dropOldestLayers(const std::string& folder)
{
    const auto shared = TRY(sys::openFolder(folder));
    std::vector<std::tuple<std::int64_t, std::int64_t, std::string>> layers;
    for (const auto& entry : TRY(sys::listFolder(shared.get())))
        if (const auto status = sys::statAt(shared.get(), entry.name))
            layers.emplace_back(status->st_mtim.tv_sec, status->st_size, entry.name);
    std::ranges::sort(layers, std::greater());
    std::int64_t kept = 0;
    for (const auto& [time, size, name] : layers) {
        kept += size;
        if (kept > mostLayerBytes)
            ::unlinkat(shared.get(), name.c_str(), 0);
    }
    return {};
}

} // namespace

Result<ImageLayers::Folders> ImageLayers::open(const std::string& project, const std::string& sandboxId) const
{
    static std::mutex oneAtATime;
    const std::scoped_lock lock(oneAtATime);
    const std::string top = m_folder + '/' + digest::sha256(project).substr(0, 16);
    const std::string offers = top + "/offered";
    Folders folders{top + "/shared", sys::joinPath(offers, sandboxId)};
    TRY(sys::makeFolders(folders.shared));
    TRY(sys::makeFolders(folders.offered));
    sys::reclaim(AT_FDCWD, folders.offered);

    // What cannot be taken in is only downloaded again.
    journal::Blobs shared(folders.shared);
    std::int64_t room = mostLayerBytes;
    const auto sandboxes = TRY(sys::openFolder(offers));
    for (const auto& entry : TRY(sys::listFolder(sandboxes.get())))
        ignore(takeOfferedLayers(sys::joinPath(offers, entry.name), shared, room));
    if (shared.hasNew()) {
        ignore(shared.sync());
        ignore(dropOldestLayers(folders.shared));
    }
    return folders;
}

} // namespace paddock::storage
