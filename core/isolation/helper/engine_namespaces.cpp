#include "core/isolation/helper/engine_namespaces.h"

#include "core/base/sys/files.h"
#include "core/base/sys/process.h"
#include "core/isolation/helper/launch.h"

#include <csignal>
#include <linux/sched.h>
#include <sched.h>
#include <sstream>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace paddock::isolation {
namespace {

/// Numbers this process's ids anew from 0, for the namespace of `child`.
Result<> mapFromZero(pid_t child, const std::string& file)
{
    std::istringstream own(TRY(sys::readFile("/proc/self/" + file)));
    std::string map;
    for (std::uint64_t next = 0, first = 0, outside = 0, count = 0; own >> first >> outside >> count;
         next += count)
        map += std::to_string(next) + ' ' + std::to_string(first) + ' ' + std::to_string(count) + '\n';
    return sys::writeFileAt(AT_FDCWD, "/proc/" + std::to_string(child) + '/' + file, map);
}

} // namespace

Result<> enterEnginesNetwork()
{
    int pidFd = -1;
    clone_args arguments{.flags = CLONE_NEWUSER | CLONE_NEWNET | CLONE_PIDFD,
                         .pidfd = reinterpret_cast<std::uintptr_t>(&pidFd),
                         .exit_signal = SIGCHLD};
    const auto pid = static_cast<pid_t>(::syscall(SYS_clone3, &arguments, sizeof arguments));
    if (pid < 0)
        return fail(explainNamespaces(errno));
    if (pid == 0) {
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        ::close_range(0, ~0U, 0);
        ::pause();
        ::_exit(0);
    }
    const sys::Child holder(pid, sys::UniqueFd(pidFd));
    TRY(mapFromZero(pid, "uid_map"));
    TRY(mapFromZero(pid, "gid_map"));
    return check(::setns(holder.pidFd(), CLONE_NEWNET), "entering the sandbox's network");
}

} // namespace paddock::isolation
