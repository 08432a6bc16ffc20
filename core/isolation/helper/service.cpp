#include "core/isolation/helper/service.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/isolation/helper/privilege.h"

#include <grp.h>
#include <linux/capability.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace paddock::isolation {
namespace {

Result<std::vector<gid_t>> peerGroups(int socket)
{
    std::vector<gid_t> groups(65536);
    auto size = static_cast<socklen_t>(groups.size() * sizeof(gid_t));
    TRY(check(::getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, groups.data(), &size),
              "reading the caller's groups"));
    groups.resize(size / sizeof(gid_t));
    return groups;
}

/// A caller that has ended may have left its pid to another process. Before Linux 6.5 the socket cannot
/// tell, and what remains is that the process is the same user's.
Result<> requireStillRunning(int socket)
{
    constexpr int peerPidFd = 77; // SO_PEERPIDFD, which Debian 12's headers lack.
    int number = -1;
    socklen_t size = sizeof number;
    if (::getsockopt(socket, SOL_SOCKET, peerPidFd, &number, &size) < 0 && errno == ENOPROTOOPT)
        return {};
    const sys::UniqueFd process(number);
    if (!process || sys::waitFor(process.get(), POLLIN, 0))
        return fail(Error::Code::State, "the process that called the system service has ended");
    return {};
}

/// The sandbox gets no more than a child of the caller would have.
Result<> takeResourceLimits(const ucred& caller)
{
    for (int number = 0; number < RLIMIT_NLIMITS; ++number) {
        const auto resource = static_cast<decltype(RLIMIT_CPU)>(number);
        rlimit limit{};
        rlimit ours{};
        TRY(check(::getrlimit(resource, &ours), "reading the service's limits"));
        TRY(check(::prlimit(caller.pid, resource, nullptr, &limit), "reading the caller's limits"));
        limit = {std::min(limit.rlim_cur, ours.rlim_max), std::min(limit.rlim_max, ours.rlim_max)};
        TRY(check(::setrlimit(resource, &limit), "taking the caller's limits"));
    }
    return {};
}

/// A caller in a container or a chroot would otherwise get the machine's view of the files.
Result<> requireSameFiles(const ucred& caller)
{
    const auto process = TRY(sys::openFolder("/proc/" + std::to_string(caller.pid)));
    bool same = TRY(sys::statAt(process.get())).st_uid == caller.uid;
    for (const std::string link : {"ns/mnt", "ns/user", "root"}) {
        struct stat theirs{};
        struct stat ours{};
        same = same && ::fstatat(process.get(), link.c_str(), &theirs, 0) == 0 &&
               ::stat(("/proc/self/" + link).c_str(), &ours) == 0 && theirs.st_dev == ours.st_dev &&
               theirs.st_ino == ours.st_ino;
    }
    if (!same)
        return fail(Error::Code::Unsupported, "the system service does not serve callers in a container or a "
                                              "chroot; run Paddock on the host itself");
    return {};
}

/// systemd gives each connection a delegated cgroup. A cgroup with controllers may hold no process
/// itself, so the helper moves to one child, and the caller gets the other.
Result<sys::UniqueFd> makeSandboxCgroup(const ucred& caller)
{
    const std::string membership = TRY(sys::readFile("/proc/self/cgroup"));
    if (!membership.starts_with("0::/") || !membership.contains("/paddock-helper@"))
        return sys::UniqueFd();
    const auto unit =
        TRY(sys::openFolder("/sys/fs/cgroup" + membership.substr(3, membership.find('\n') - 3)));
    for (const char* child : {"helper", "sandbox"})
        TRY(check(::mkdirat(unit.get(), child, 0755), "making the cgroup", child));
    TRY(sys::writeFileAt(unit.get(), "helper/cgroup.procs", "0"));
    // A controller that the kernel lacks is found missing by the daemon, which then says so.
    for (const char* controller : {"+memory", "+pids", "+cpu"})
        ignore(sys::writeFileAt(unit.get(), "cgroup.subtree_control", controller));
    for (const char* file :
         {"cgroup.procs", "sandbox/cgroup.procs", "sandbox/cgroup.freeze", "sandbox/memory.max",
          "sandbox/memory.swap.max", "sandbox/pids.max", "sandbox/cpu.max"})
        if (::fchownat(unit.get(), file, caller.uid, caller.gid, 0) < 0 && errno != ENOENT)
            return failErrno("handing over", file);
    return sys::openAt(unit.get(), "sandbox", O_RDONLY | O_DIRECTORY);
}

} // namespace

Result<sys::UniqueFd> becomeCaller(int socket)
{
    const ucred caller = TRY(sys::peerCredentials(socket));
    const auto groups = TRY(peerGroups(socket));
    if (caller.uid == 0)
        return fail(Error::Code::Unsupported,
                    "the system service serves ordinary users; root does not need it");
    TRY(requireSameFiles(caller));
    auto cgroup = TRY(makeSandboxCgroup(caller));
    // The caller will be able to trace this process, and must not find root's stream to the journal in it.
    TRY(dropStandardStreams());

    TRY(check(::prctl(PR_SET_KEEPCAPS, 1), "keeping capabilities"));
    TRY(check(::setgroups(groups.size(), groups.data()), "taking the caller's groups"));
    TRY(check(::setresgid(caller.gid, caller.gid, caller.gid), "taking the caller's group"));
    TRY(check(::setresuid(caller.uid, caller.uid, caller.uid), "taking the caller's user"));
    TRY(keepCapabilities(1ULL << CAP_SYS_ADMIN));
    TRY(takeResourceLimits(caller));
    TRY(requireStillRunning(socket));
    return cgroup;
}

} // namespace paddock::isolation
