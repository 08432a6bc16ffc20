#include "core/isolation/rootfs/home_layout.h"

#include "core/base/sys/files.h"
#include "core/files/tree/tree.h"
#include "core/isolation/rootfs/kept_home.h"

#include <array>
#include <sys/xattr.h>

namespace paddock::rootfs {
namespace {

constexpr const char* placedAttribute = "user.paddock.placed";

std::string placedMarkOf(int file)
{
    const auto status = sys::statAt(file);
    return status ? std::to_string(status->st_size) + ' ' + std::to_string(tree::nanoseconds(status->st_mtim))
                  : "";
}

} // namespace

std::vector<std::string> HomeLayout::beneath(const HomePart& part) const
{
    auto folders = kept.empty() ? std::vector<std::string>() : KeptHome(kept).layersOf(part.name);
    for (const auto& layer : setUp)
        if (auto folder = sys::joinPath(layer, part.name); sys::isFolder(folder))
            folders.push_back(std::move(folder));
    return folders;
}

void markAsPlaced(int file)
{
    // A little in the past, so that even a write within the same tick of the clock changes the time.
    timespec time{};
    ::clock_gettime(CLOCK_REALTIME, &time);
    time.tv_sec -= 2;
    ::futimens(file, std::array{time, time}.data());
    const std::string mark = placedMarkOf(file);
    ::fsetxattr(file, placedAttribute, mark.data(), mark.size(), 0);
}

bool isPlaced(int file)
{
    std::array<char, 64> mark{};
    const auto size = ::fgetxattr(file, placedAttribute, mark.data(), mark.size());
    return size > 0 && std::string_view(mark.data(), size) == placedMarkOf(file);
}

} // namespace paddock::rootfs
