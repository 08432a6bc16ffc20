#include "core/isolation/limits/disk_meter.h"

#include "core/base/sys/files.h"
#include "core/isolation/limits/processes.h"

#include <set>
#include <sys/statvfs.h>

namespace paddock::limits {
namespace {

/// The folders of Paddock's layout in which a sandbox chooses the names.
bool isWrittenInside(const std::string& name)
{
    return name == "upper" || name == "home" || name == "tmp" || name == "var-tmp" || name == "containers";
}

class DiskWalk {
public:
    explicit DiskWalk(const std::function<bool()>& giveUp) : m_giveUp(giveUp) {}

    bool gaveUp() const { return m_gaveUp; }

    std::uint64_t sizeOf(const std::vector<DiskMeter::Folder>& folders)
    {
        std::uint64_t bytes = 0;
        for (const auto& [top, name] : folders)
            if (const auto folder = sys::openAt(top.get(), ".", O_RDONLY | O_DIRECTORY))
                bytes += sizeBeneath(folder->get(), !isWrittenInside(name), 0);
        return bytes;
    }

    std::uint64_t sizeOfDeleted(int proc)
    {
        std::uint64_t bytes = 0;
        for (const auto& process : listProcesses(proc)) {
            const auto fds = sys::openAt(proc, std::to_string(process.pid) + "/fd", O_RDONLY | O_DIRECTORY);
            for (const auto& entry : entriesOf(fds ? fds->get() : -1)) {
                struct stat status{};
                // A memfd is memory, and counts as that.
                if (::fstatat(fds->get(), entry.name.c_str(), &status, 0) == 0 && S_ISREG(status.st_mode) &&
                    status.st_nlink == 0 &&
                    !sys::readLinkAt(fds->get(), entry.name).value_or("").starts_with("/memfd:"))
                    bytes += countOnce(status);
            }
        }
        return bytes;
    }

private:
    static constexpr int deepest = 10000;

    std::vector<sys::FolderEntry> entriesOf(int folder)
    {
        m_gaveUp = m_gaveUp || m_giveUp();
        return m_gaveUp ? std::vector<sys::FolderEntry>{}
                        : sys::listFolder(folder).value_or(std::vector<sys::FolderEntry>{});
    }

    std::uint64_t countOnce(const struct stat& status)
    {
        const bool single = S_ISDIR(status.st_mode) || status.st_nlink == 1;
        return single || m_seen.emplace(status.st_dev, status.st_ino).second ? status.st_blocks * 512 : 0;
    }

    std::uint64_t sizeBeneath(int folder, bool paddocks, int depth)
    {
        std::uint64_t bytes = 0;
        for (const auto& entry : entriesOf(folder)) {
            const auto status = sys::statAt(folder, entry.name);
            if (!status || m_gaveUp)
                continue;
            bytes += countOnce(*status);
            // An overlay's work folder is locked, and holds nothing for long.
            const bool overlays = paddocks && entry.name == "work";
            if (S_ISDIR(status->st_mode) && depth < deepest && !overlays)
                if (const auto child = sys::openBeneath(folder, entry.name, O_RDONLY | O_DIRECTORY))
                    bytes += sizeBeneath(child->get(), paddocks && !isWrittenInside(entry.name), depth + 1);
        }
        return bytes;
    }

    const std::function<bool()>& m_giveUp;
    bool m_gaveUp = false;
    std::set<std::pair<dev_t, ino_t>> m_seen;
};

} // namespace

std::optional<DiskMeter::Measure> DiskMeter::measure(const std::function<bool()>& giveUp, int proc) const
{
    DiskWalk walk(giveUp);
    Measure found;
    found.own = walk.sizeOf(m_folders.own) + (proc < 0 ? 0 : walk.sizeOfDeleted(proc));
    found.shared = walk.sizeOf(m_folders.shared);
    return walk.gaveUp() ? std::nullopt : std::optional(found);
}

std::optional<DiskMeter::Measure> DiskMeter::measureWithin(std::chrono::milliseconds budget, int proc) const
{
    return measure([deadline = std::chrono::steady_clock::now() +
                               budget] { return std::chrono::steady_clock::now() > deadline; },
                   proc);
}

std::int64_t DiskMeter::freeBytes() const
{
    struct statvfs disk{};
    ::fstatvfs(m_folders.own.front().fd.get(), &disk);
    return static_cast<std::int64_t>(disk.f_bfree * disk.f_frsize);
}

} // namespace paddock::limits
