#pragma once

#include "core/base/sys/fd.h"

#include <chrono>
#include <vector>

/// Looking at and signalling a sandbox's processes through its own /proc, where there is no cgroup to ask.
namespace paddock::limits {

struct Process {
    int pid = 0;
    int parent = 0;
    char state = 0;
    std::uint64_t threads = 0;
    std::uint64_t started = 0;
    std::uint64_t resident = 0;          ///< Bytes, with shared pages counted in full.
    std::chrono::microseconds cpuTime{}; ///< With that of the children that it has reaped.
    std::chrono::microseconds ownCpuTime{};
};

/// Oldest first, so a parent comes before its children.
std::vector<Process> listProcesses(int proc);

struct Memory {
    std::uint64_t own = 0;
    std::uint64_t shared = 0; ///< Its share of mapped tmpfs files and shared anonymous memory.
};
/// Without the file cache. `exact` divides pages among the processes that share them, and is slow.
Memory memoryOf(int proc, const Process& process, bool exact);

/// Does nothing if the pid has passed to another process. Says whether it was sent.
bool signalProcess(int proc, const Process& process, int number);

/// Stops every process but init for as long as it lives, without job control noticing: a parent is
/// stopped before its children, and goes on after them. What was stopped already stays so.
class StoppedProcesses {
public:
    explicit StoppedProcesses(int proc);
    StoppedProcesses(const StoppedProcesses&) = delete;
    ~StoppedProcesses();

private:
    int m_proc;
    std::vector<Process> m_stopped;
};

} // namespace paddock::limits
