#include "core/isolation/limits/cgroup.h"

#include "core/base/sys/files.h"
#include "core/isolation/limits/freezing.h"

#include <unistd.h>

namespace paddock::cgroup {
namespace {

constexpr long cpuPeriodUs = 100'000;

bool canWrite(int folder, const char* file)
{
    return ::faccessat(folder, file, W_OK, 0) == 0;
}

} // namespace

Cgroup Cgroup::fromV2(sys::UniqueFd folder, std::string path)
{
    Cgroup group;
    group.m_entry = wire::CgroupEntry::FolderV2;
    group.m_controllers[Controller::CpuTime] = folder.get();
    for (const auto& [controller, file] : {std::pair{Controller::Memory, "memory.max"},
                                           {Controller::Cpu, "cpu.max"},
                                           {Controller::Processes, "pids.max"}})
        if (canWrite(folder.get(), file))
            group.m_controllers[controller] = folder.get();
    if (canFreeze(folder.get()))
        group.m_controllers[Controller::Freezer] = folder.get();
    group.m_folders.push_back({std::move(folder), std::move(path)});
    return group;
}

void Cgroup::addV1(const std::vector<Controller>& controllers, sys::UniqueFd folder, std::string path)
{
    m_entry = wire::CgroupEntry::TasksFilesV1;
    for (const auto controller : controllers)
        if (controller != Controller::Cpu || canWrite(folder.get(), "cpu.cfs_quota_us"))
            m_controllers[controller] = folder.get();
    m_folders.push_back({std::move(folder), std::move(path)});
}

Result<Cgroup> Cgroup::open(const Location& location,
                            const std::function<Result<sys::UniqueFd>(const std::string&)>& openFolder)
{
    Cgroup group;
    group.m_entry = location.entry;
    for (const auto& [path, controllers, isOurs] : location.folders) {
        auto folder = TRY(openFolder(path));
        for (const auto controller : controllers)
            group.m_controllers[controller] = folder.get();
        group.m_folders.push_back({std::move(folder), isOurs ? path : ""});
    }
    return group;
}

Location Cgroup::location() const
{
    Location found{m_entry};
    for (const auto& [fd, path] : m_folders) {
        auto& folder = found.folders.emplace_back(Location::Folder{path, {}, !path.empty()});
        if (path.empty())
            folder.path = sys::readLinkAt(AT_FDCWD, sys::fdPath(fd.get())).value_or("");
        for (const auto& [controller, itsFolder] : m_controllers)
            if (itsFolder == fd.get())
                folder.controllers.push_back(controller);
    }
    return found;
}

void Cgroup::release()
{
    for (auto& folder : m_folders)
        folder.path.clear();
}

Cgroup& Cgroup::operator=(Cgroup&& other) noexcept
{
    std::swap(m_entry, other.m_entry);
    std::swap(m_folders, other.m_folders);
    std::swap(m_controllers, other.m_controllers);
    return *this;
}

Cgroup::~Cgroup()
{
    // A process that has just been reaped can keep its cgroup busy for a moment.
    for (const auto& folder : m_folders)
        for (int attempt = 0;
             !folder.path.empty() && ::rmdir(folder.path.c_str()) < 0 && errno == EBUSY && attempt < 200;
             ++attempt)
            ::usleep(5000);
}

Result<std::vector<sys::UniqueFd>> Cgroup::openEntry() const
{
    std::vector<sys::UniqueFd> fds;
    for (const auto& folder : m_folders) {
        auto fd =
            TRY(isV2() ? sys::duplicate(folder.fd.get()) : sys::openAt(folder.fd.get(), "tasks", O_WRONLY));
        fds.push_back(std::move(fd));
    }
    return fds;
}

sys::UniqueFd Cgroup::openFreezer() const
{
    if (!has(Controller::Freezer))
        return {};
    return sys::duplicate(m_controllers.at(Controller::Freezer)).value_or(sys::UniqueFd());
}

Result<> Cgroup::write(Controller controller, const std::string& file, const std::string& value) const
{
    if (!has(controller))
        return {};
    const auto opened = TRY(sys::openAt(m_controllers.at(controller), file, O_WRONLY));
    if (const auto written = sys::writeAll(opened.get(), value); !written)
        return fail(written.error().during("setting", file));
    return {};
}

// Swap counts as memory: otherwise a sandbox at its limit would go on, and make the whole machine crawl.
Result<> Cgroup::setMemory(std::uint64_t bytes) const
{
    const std::string value = std::to_string(bytes);
    if (isV2()) {
        ignore(write(Controller::Memory, "memory.swap.max", "0"));
        return write(Controller::Memory, "memory.max", value);
    }
    // In v1 the limit with swap may never be below the one without, whichever way they move.
    ignore(write(Controller::Memory, "memory.memsw.limit_in_bytes", value));
    TRY(write(Controller::Memory, "memory.limit_in_bytes", value));
    if (!write(Controller::Memory, "memory.memsw.limit_in_bytes", value))
        ignore(write(Controller::Memory, "memory.swappiness", "0"));
    return {};
}

Result<> Cgroup::set(const CgroupLimits& ceilings) const
{
    TRY(setMemory(ceilings.memory));
    TRY(write(Controller::Processes, "pids.max",
              std::to_string(std::min<std::uint64_t>(ceilings.tasks, 4 << 20))));
    const std::string quota =
        std::to_string(std::max(1000L, static_cast<long>(ceilings.cpus.value_or(0) * cpuPeriodUs)));
    if (isV2())
        return write(Controller::Cpu, "cpu.max",
                     (ceilings.cpus ? quota : "max") + ' ' + std::to_string(cpuPeriodUs));
    auto written = write(Controller::Cpu, "cpu.cfs_quota_us", ceilings.cpus ? quota : "-1");
    // v1 refuses a quota above the parent's, which then is the tighter one anyway.
    return !written && written.error().errnum() == EINVAL ? write(Controller::Cpu, "cpu.cfs_quota_us", "-1")
                                                          : written;
}

std::uint64_t Cgroup::number(Controller controller, const std::string& file, const std::string& key) const
{
    if (!has(controller))
        return 0;
    const std::string content = '\n' + sys::readFileAt(m_controllers.at(controller), file).value_or("");
    const std::string label = key.empty() ? "\n" : '\n' + key + ' ';
    const auto at = content.find(label);
    return at == std::string::npos ? 0 : std::strtoull(content.c_str() + at + label.size(), nullptr, 10);
}

Reading Cgroup::read() const
{
    using enum Controller;
    Reading reading;
    reading.memory =
        number(Memory, "memory.stat", isV2() ? "anon" : "rss") + number(Memory, "memory.stat", "shmem");
    reading.memoryKills = number(Memory, isV2() ? "memory.events" : "memory.oom_control", "oom_kill");
    reading.tasks = number(Processes, "pids.current");
    reading.refusedForks = number(Processes, "pids.events", "max");
    reading.throttledPeriods = number(Cpu, "cpu.stat", "nr_throttled");
    reading.cpuTime = std::chrono::microseconds(isV2() ? number(CpuTime, "cpu.stat", "usage_usec")
                                                       : number(CpuTime, "cpuacct.usage") / 1000);
    return reading;
}

} // namespace paddock::cgroup
