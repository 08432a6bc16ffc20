#include "core/isolation/limits/processes.h"

#include "core/base/sys/files.h"
#include "core/base/sys/process.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <csignal>
#include <ranges>
#include <unistd.h>

namespace paddock::limits {
namespace {

std::optional<Process> readProcess(int folder, const std::string& statFile, int pid)
{
    static const auto pageBytes = static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
    static const auto tickUs = static_cast<std::uint64_t>(1'000'000 / ::sysconf(_SC_CLK_TCK));
    // The name in brackets may hold anything, so fields count from the last bracket: the third is first.
    const std::string stat = sys::readFileAt(folder, statFile).value_or("");
    const auto fields = text::split(std::string_view(stat).substr(stat.rfind(')') + 1), ' ');
    if (fields.size() < 22)
        return std::nullopt;
    const auto field = [&](std::size_t number) -> std::uint64_t {
        return std::strtoull(fields[number - 3].c_str(), nullptr, 10);
    };
    return Process{pid,
                   static_cast<int>(field(4)),
                   fields[0][0],
                   field(20),
                   field(22),
                   field(24) * pageBytes,
                   std::chrono::microseconds((field(14) + field(15) + field(16) + field(17)) * tickUs),
                   std::chrono::microseconds((field(14) + field(15)) * tickUs)};
}

std::optional<Process> readProcess(int proc, int pid)
{
    return readProcess(proc, std::to_string(pid) + "/stat", pid);
}

std::uint64_t kilobytesAfter(const std::string& content, const std::string& key)
{
    const auto at = content.find('\n' + key + ':');
    return at == std::string::npos ? 0
                                   : std::strtoull(content.c_str() + at + key.size() + 2, nullptr, 10) << 10;
}

} // namespace

std::vector<Process> listProcesses(int proc)
{
    std::vector<Process> processes;
    // A descriptor of its own, since listing moves the position that others share.
    if (const auto folder = sys::openAt(proc, ".", O_RDONLY | O_DIRECTORY))
        for (const auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>{}))
            if (const int pid = std::atoi(entry.name.c_str()); pid > 0)
                if (const auto process = readProcess(proc, pid))
                    processes.push_back(*process);
    std::ranges::stable_sort(processes, {}, &Process::started);
    return processes;
}

Memory memoryOf(int proc, const Process& process, bool exact)
{
    const std::string folder = std::to_string(process.pid);
    // A process that made itself non-dumpable keeps this file to itself, but not its status.
    if (const auto shares = exact ? sys::readFileAt(proc, folder + "/smaps_rollup").value_or("") : "";
        !shares.empty())
        return {kilobytesAfter(shares, "Pss_Anon") + kilobytesAfter(shares, "SwapPss"),
                kilobytesAfter(shares, "Pss_Shmem")};
    const std::string status = sys::readFileAt(proc, folder + "/status").value_or("");
    return {kilobytesAfter(status, "RssAnon") + kilobytesAfter(status, "VmSwap"),
            kilobytesAfter(status, "RssShmem")};
}

bool signalProcess(int proc, const Process& process, int number)
{
    // A process's folder serves as its pidfd.
    const auto folder = sys::openAt(proc, std::to_string(process.pid), O_RDONLY | O_DIRECTORY);
    const auto now = folder ? readProcess(folder->get(), "stat", process.pid) : std::nullopt;
    return now && now->started == process.started && sys::signalPidFd(folder->get(), number);
}

StoppedProcesses::StoppedProcesses(int proc) : m_proc(proc)
{
    const auto processes = listProcesses(proc);
    for (const auto& process : processes) {
        if (process.pid == 1 || process.state == 'T' || process.state == 't' || process.state == 'Z')
            continue;
        signalProcess(proc, process, SIGSTOP);
        m_stopped.push_back(process);
        if (std::ranges::count(processes, process.pid, &Process::parent) == 0)
            continue;
        for (int attempt = 0; attempt < 500; ++attempt, ::usleep(100))
            if (const auto now = readProcess(proc, process.pid);
                !now || now->state == 'T' || now->state == 'Z')
                break;
    }
}

StoppedProcesses::~StoppedProcesses()
{
    for (const auto& process : std::views::reverse(m_stopped))
        signalProcess(m_proc, process, SIGCONT);
}

} // namespace paddock::limits
