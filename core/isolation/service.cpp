#include "core/isolation/service.h"

#include "core/isolation/privilege.h"
#include "core/sys/files.h"
#include "core/sys/sockets.h"

#include <grp.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace paddock::isolation {
namespace {

Result<std::vector<gid_t>> peerGroups(int socket)
{
    std::vector<gid_t> groups(65536);
    auto size = static_cast<socklen_t>(groups.size() * sizeof(gid_t));
    TRY(check(::getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, groups.data(), &size), "reading the caller's groups"));
    groups.resize(size / sizeof(gid_t));
    return groups;
}

/// A caller in a container or a chroot would otherwise get the host's view of the files.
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
    const auto unit = TRY(sys::openFolder("/sys/fs/cgroup" + membership.substr(3, membership.find('\n') - 3)));
    for (const char* child : {"helper", "sandbox"})
        TRY(check(::mkdirat(unit.get(), child, 0755), "making the cgroup", child));
    TRY(sys::writeFileAt(unit.get(), "helper/cgroup.procs", "0"));
    // A controller that the kernel lacks is found missing by the daemon, which then says so.
    for (const char* controller : {"+memory", "+pids", "+cpu"})
        ignore(sys::writeFileAt(unit.get(), "cgroup.subtree_control", controller));
    for (const char* file : {"cgroup.procs", "sandbox/cgroup.procs", "sandbox/cgroup.freeze", "sandbox/memory.max",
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
        return fail(Error::Code::Unsupported, "the system service serves ordinary users; root does not need it");
    TRY(requireSameFiles(caller));
    auto cgroup = TRY(makeSandboxCgroup(caller));

    TRY(check(::prctl(PR_SET_KEEPCAPS, 1), "keeping capabilities"));
    TRY(check(::setgroups(groups.size(), groups.data()), "taking the caller's groups"));
    TRY(check(::setresgid(caller.gid, caller.gid, caller.gid), "taking the caller's group"));
    TRY(check(::setresuid(caller.uid, caller.uid, caller.uid), "taking the caller's user"));
    TRY(keepCapabilities(1ULL << CAP_SYS_ADMIN));
    return cgroup;
}

} // namespace paddock::isolation
