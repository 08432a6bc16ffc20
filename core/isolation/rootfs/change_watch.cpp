#include "core/isolation/rootfs/change_watch.h"

#include "core/base/sys/files.h"

#include <algorithm>
#include <array>
#include <linux/magic.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace paddock::rootfs {
namespace {

/// Another machine's writes raise no event.
bool isLocal(const std::string& path)
{
    constexpr std::array<long, 6> local{EXT4_SUPER_MAGIC, BTRFS_SUPER_MAGIC,     XFS_SUPER_MAGIC,
                                        F2FS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC, TMPFS_MAGIC};
    struct statfs fileSystem{};
    return ::statfs(path.c_str(), &fileSystem) == 0 && std::ranges::count(local, fileSystem.f_type) > 0;
}

} // namespace

std::optional<ChangeWatch> ChangeWatch::watch(const std::string& top, const std::vector<std::string>& paths)
{
    if (!isLocal(top))
        return std::nullopt;
    ChangeWatch changeWatch;
    changeWatch.m_changes.reset(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
    changeWatch.m_mounts.reset(::open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC));
    if (!changeWatch.m_changes || !changeWatch.m_mounts)
        return std::nullopt;
    // Files too, since a folder does not hear of a write through a hard link or a bind mount.
    constexpr std::uint32_t changes =
        IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVE | IN_MOVE_SELF;
    for (const auto& path : paths)
        if (::inotify_add_watch(changeWatch.m_changes.get(), sys::joinPath(top, path).c_str(),
                                changes | IN_DONT_FOLLOW) < 0 &&
            errno != EACCES)
            return std::nullopt;
    return changeWatch;
}

bool ChangeWatch::hasHeld() const
{
    std::array<pollfd, 2> watched{{{m_changes.get(), POLLIN, 0}, {m_mounts.get(), POLLPRI, 0}}};
    if (::poll(watched.data(), watched.size(), 0) == 0)
        return true;
    std::array<char, 4096> events{};
    while (::read(m_changes.get(), events.data(), events.size()) > 0) {
    }
    return false;
}

} // namespace paddock::rootfs
