#pragma once

#include "core/base/sys/fd.h"

#include <functional>
#include <optional>
#include <sys/types.h>
#include <vector>

namespace paddock::gate {

struct Owner {
    int pid = 0; ///< As the sandbox sees it.
    std::string name;
};

/// Finds the process in a sandbox that has a socket open. The answer is for the user to read: no rule
/// depends on it, since a program can take any name and pass its sockets on.
class OwnerFinder {
public:
    /// `proc` is the sandbox's own /proc. `hostPids` may be empty; see Options::hostPids.
    OwnerFinder(sys::UniqueFd proc, std::function<std::vector<pid_t>()> hostPids)
        : m_proc(std::move(proc)), m_hostPids(std::move(hostPids))
    {}

    /// Empty if there is none, or if the sandbox has too many descriptors to search.
    std::optional<Owner> find(std::uint32_t inode);

private:
    struct Search {
        std::string link;            ///< What /proc shows for the socket.
        int steps;                   ///< How many more descriptors may be looked at.
        std::vector<int> unreadable; ///< Processes that hide their descriptors.
    };

    std::optional<int> findPid(Search& search);
    bool searchProcess(int pid, Search& search);
    std::optional<int> searchUnreadable(Search& search) const;
    std::string nameOf(int pid) const;

    sys::UniqueFd m_proc;
    std::function<std::vector<pid_t>()> m_hostPids;
    int m_lastPid = 0;
    int m_lastFd = 0;
};

} // namespace paddock::gate
