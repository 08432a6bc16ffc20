#pragma once

#include "core/base/sys/fd.h"

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

namespace paddock::watch {

/// Every pid here is as the sandbox sees it.
struct ExecEvent {
    int pid = 0;
    int parent = 0; ///< The nearest ancestor that has run a program, or 0.
    std::string path;
    std::vector<std::string> argv;
    bool truncated = false; ///< The arguments were longer, or could not be read.
    std::string folder;
};

/// The programs that may have written anything since the sample before. 0 stands for an unknown one.
struct WriteSample {
    std::int64_t timeMs = 0;
    std::vector<int> pids;
};

struct ExitEvent {
    int pid = 0;
    std::chrono::milliseconds duration{};
    std::optional<int> status; ///< As wait() gives it, where the kernel tells.
    std::string program;       ///< The first argument of what it ran last.
    int parent = 0;
    std::vector<WriteSample> writers; ///< Of the whole sandbox, since the last exit.
};

/// The live processes of one sandbox that have run a program. One thread changes it; any may read it.
class ProcessTable {
public:
    /// `proc` is the sandbox's own /proc, and outlives the table.
    ProcessTable(int proc, sys::UniqueFd epoll);

    /// Readable when collectEnded() has something.
    int endedFd() const { return m_epoll.get(); }
    std::vector<ExitEvent> collectEnded();

    struct Identity {
        pid_t hostPid = 0;
        int pid = 0;
        int parent = 0;
        sys::UniqueFd pidFd; ///< Empty if the process is listed already.
    };
    /// Who a paused thread is. This has to be asked before the thread goes on, since it may end at once.
    std::optional<Identity> identify(pid_t thread) const;
    void add(Identity identity, std::vector<std::string> argv);

    /// The command lines from a process up to the first that the sandbox ran.
    std::vector<std::vector<std::string>> ancestry(int pid) const;
    std::vector<pid_t> hostPids() const;
    /// As the sandbox sees them.
    std::set<int> pids() const;

private:
    struct Process {
        int pid = 0;
        int parent = 0;
        std::vector<std::string> argv;
        std::chrono::steady_clock::time_point started;
        sys::UniqueFd pidFd;
    };
    const Process* find(int pid) const;
    std::optional<Identity> identifyChildOfListed(pid_t thread) const;

    int m_proc;
    sys::UniqueFd m_epoll;
    sys::UniqueFd m_pidNamespace;
    mutable std::mutex m_mutex;
    std::map<pid_t, Process> m_processes; ///< By the pid that the runner sees.
};

} // namespace paddock::watch
