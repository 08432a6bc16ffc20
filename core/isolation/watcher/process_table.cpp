#include "core/isolation/watcher/process_table.h"

#include "core/base/sys/files.h"
#include "core/base/sys/process.h"
#include "core/base/text/words.h"

#include "core/base/text/proc.h"
#include <array>
#include <sys/epoll.h>
#include <sys/ioctl.h>

namespace paddock::watch {
namespace {

int parentIn(int proc, int pid)
{
    const auto path = (proc == AT_FDCWD ? "/proc/" : "") + std::to_string(pid) + "/status";
    const auto numbers = text::statusNumbers(sys::readFileAt(proc, path).value_or(""), "PPid");
    return numbers.empty() ? 0 : numbers[0];
}

/// What PIDFD_GET_INFO fills in, from Linux 6.13.
struct PidInfo {
    std::uint64_t mask;
    std::uint64_t cgroup;
    std::uint32_t thread;
    std::uint32_t process;
    std::uint32_t parent;
    std::array<std::uint32_t, 8> credentials;
    std::int32_t status;
};

std::optional<PidInfo> infoOf(int pidFd, std::uint64_t wanted)
{
    PidInfo info{.mask = wanted};
    if (::ioctl(pidFd, _IOWR(0xFF, 11, PidInfo), &info) == 0 && (info.mask & wanted) != 0)
        return info;
    return std::nullopt;
}

/// From Linux 6.15, a pidfd remembers the status of a process that has been reaped.
std::optional<int> reapedStatus(int pidFd)
{
    constexpr std::uint64_t exitBit = 1U << 3;
    return infoOf(pidFd, exitBit).transform([](const PidInfo& info) { return info.status; });
}

/// Until it is reaped, the last field of its stat file has the status.
std::optional<int> zombieStatus(pid_t hostPid, int pidFd)
{
    const std::string stat = sys::readFile("/proc/" + std::to_string(hostPid) + "/stat").value_or("");
    const auto fields = text::split(std::string_view(stat).substr(stat.rfind(')') + 1), ' ');
    // A signal still reaching it shows that the pid had not passed to another process.
    if (fields.size() < 50 || fields[0] != "Z" || !sys::signalPidFd(pidFd, 0))
        return std::nullopt;
    return std::atoi(fields[49].c_str());
}

} // namespace

ProcessTable::ProcessTable(int proc, sys::UniqueFd epoll)
    : m_proc(proc), m_epoll(std::move(epoll)),
      m_pidNamespace(sys::openAt(proc, "1/ns/pid", O_RDONLY).value_or(sys::UniqueFd()))
{}

// The usual case, without the status file, which costs a quarter of what recording a program does.
std::optional<ProcessTable::Identity> ProcessTable::identifyChildOfListed(pid_t thread) const
{
    constexpr std::uint64_t pidsBit = 1;
    constexpr unsigned long pidInNamespace = _IOR(0xB7, 8, int);
    const int pid = ::ioctl(m_pidNamespace.get(), pidInNamespace, thread);
    if (pid <= 0)
        return std::nullopt;
    // This fails for any thread but a process's first.
    auto pidFd = sys::openPidFd(thread);
    const auto info = pidFd ? infoOf(pidFd->get(), pidsBit) : std::nullopt;
    const auto parent = info ? m_processes.find(static_cast<pid_t>(info->parent)) : m_processes.end();
    if (parent == m_processes.end())
        return std::nullopt;
    return Identity{thread, pid, parent->second.pid, std::move(*pidFd)};
}

std::optional<ProcessTable::Identity> ProcessTable::identify(pid_t thread) const
{
    // Only this thread changes the table, so it reads without the lock.
    if (const auto again = m_processes.find(thread); again != m_processes.end())
        return Identity{thread, again->second.pid, again->second.parent};
    if (auto child = identifyChildOfListed(thread))
        return child;
    const std::string status = sys::readFile("/proc/" + std::to_string(thread) + "/status").value_or("");
    const auto pids = text::statusNumbers(status, "NStgid");
    const auto parents = text::statusNumbers(status, "PPid");
    if (pids.empty() || parents.empty())
        return std::nullopt;
    // The list runs from the runner's namespace inwards.
    Identity identity{pids[0], pids[std::min<std::size_t>(1, pids.size() - 1)]};

    if (const auto known = m_processes.find(identity.hostPid); known != m_processes.end()) {
        identity.parent = known->second.parent;
        return identity;
    }
    identity.pidFd = sys::openPidFd(identity.hostPid).value_or(sys::UniqueFd());
    if (const auto known = m_processes.find(parents[0]); known != m_processes.end()) {
        identity.parent = known->second.pid;
        return identity;
    }
    // A subshell or a worker forks without running a program.
    int ancestor = identity.pid;
    for (int depth = 0; depth < 64 && ancestor > 1 && identity.parent == 0; ++depth) {
        ancestor = parentIn(m_proc, ancestor);
        if (find(ancestor))
            identity.parent = ancestor;
    }
    return identity;
}

void ProcessTable::add(Identity identity, std::vector<std::string> argv)
{
    const std::scoped_lock lock(m_mutex);
    if (const auto known = m_processes.find(identity.hostPid); known != m_processes.end()) {
        known->second.argv = std::move(argv);
        return;
    }
    epoll_event event{.events = EPOLLIN, .data = {.u32 = static_cast<std::uint32_t>(identity.hostPid)}};
    if (::epoll_ctl(m_epoll.get(), EPOLL_CTL_ADD, identity.pidFd.get(), &event) == 0)
        m_processes.emplace(identity.hostPid,
                            Process{identity.pid, identity.parent, std::move(argv),
                                    std::chrono::steady_clock::now(), std::move(identity.pidFd)});
}

std::vector<ExitEvent> ProcessTable::collectEnded()
{
    std::array<epoll_event, 64> events{};
    const int count = ::epoll_wait(m_epoll.get(), events.data(), events.size(), 0);
    std::vector<ExitEvent> ended;
    for (int at = 0; at < count; ++at) {
        const auto hostPid = static_cast<pid_t>(events[at].data.u32);
        const Process process = [&] {
            const std::scoped_lock lock(m_mutex);
            return std::move(m_processes.extract(hostPid).mapped());
        }();
        // Closing is not enough while a child that is being spawned still shares the descriptor.
        ::epoll_ctl(m_epoll.get(), EPOLL_CTL_DEL, process.pidFd.get(), nullptr);
        auto status = reapedStatus(process.pidFd.get());
        if (!status)
            status = zombieStatus(hostPid, process.pidFd.get());
        if (!status)
            status = reapedStatus(process.pidFd.get());
        const auto lived = std::chrono::steady_clock::now() - process.started;
        ended.push_back({process.pid, std::chrono::duration_cast<std::chrono::milliseconds>(lived), status,
                         process.argv.empty() ? "" : process.argv.front(), process.parent});
    }
    return ended;
}

const ProcessTable::Process* ProcessTable::find(int pid) const
{
    for (const auto& [hostPid, process] : m_processes)
        if (process.pid == pid)
            return &process;
    return nullptr;
}

std::vector<std::vector<std::string>> ProcessTable::ancestry(int pid) const
{
    const std::scoped_lock lock(m_mutex);
    std::vector<std::vector<std::string>> commands;
    for (int depth = 0; depth < 32 && pid > 1; ++depth) {
        const Process* process = find(pid);
        if (process)
            commands.push_back(process->argv);
        pid = process ? process->parent : parentIn(m_proc, pid);
    }
    return commands;
}

std::set<int> ProcessTable::pids() const
{
    const std::scoped_lock lock(m_mutex);
    std::set<int> pids;
    for (const auto& [hostPid, process] : m_processes)
        pids.insert(process.pid);
    return pids;
}

std::vector<pid_t> ProcessTable::hostPids() const
{
    const std::scoped_lock lock(m_mutex);
    std::vector<pid_t> pids;
    pids.reserve(m_processes.size());
    for (const auto& [hostPid, process] : m_processes)
        pids.push_back(hostPid);
    return pids;
}

} // namespace paddock::watch
