#include "core/isolation/confinement/confining.h"

#include "core/isolation/confinement/capabilities.h"

#include <algorithm>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

namespace paddock::confinement {
namespace {

#include "filter.inc"

Result<> makeReadOnly(int mount)
{
    mount_attr attributes{.attr_set = MOUNT_ATTR_RDONLY};
    return check(::mount_setattr(mount, "", AT_EMPTY_PATH | AT_RECURSIVE, &attributes, sizeof attributes),
                 "making a mount read-only");
}

/// Without /proc/sys and the like, which a runner of root's could write.
Result<sys::UniqueFd> mountProcesses()
{
    constexpr const char* operation = "mounting the runner's /proc";
    const auto context = TRY(sys::ownFd(::fsopen("proc", FSOPEN_CLOEXEC), operation));
    TRY(check(::fsconfig(context.get(), FSCONFIG_SET_STRING, "subset", "pid", 0), operation));
    TRY(check(::fsconfig(context.get(), FSCONFIG_CMD_CREATE, nullptr, nullptr, 0), operation));
    return sys::ownFd(::fsmount(context.get(), FSMOUNT_CLOEXEC,
                                MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV | MOUNT_ATTR_NOEXEC),
                      operation);
}

Result<> leaveFiles()
{
    constexpr const char* operation = "emptying the runner's root";
    const auto processes = TRY(mountProcesses());
    // Any folder would do to build it on, and this one is always there.
    TRY(check(::mount("runner", "/proc", "tmpfs", MS_NOSUID | MS_NODEV | MS_NOEXEC, "mode=0755"), operation));
    TRY(check(::chdir("/proc"), operation));
    TRY(check(::mkdir("proc", 0555), operation));
    TRY(makeReadOnly(AT_FDCWD));
    TRY(check(::move_mount(processes.get(), "", AT_FDCWD, "proc", MOVE_MOUNT_F_EMPTY_PATH), operation));
    TRY(check(::syscall(SYS_pivot_root, ".", "."), operation));
    TRY(check(::umount2(".", MNT_DETACH), operation));
    return check(::chdir("/"), operation);
}

Result<> limitMemory()
{
    // A sanitizer reserves terabytes.
#ifdef PADDOCK_SANITIZED
    return {};
#else
    constexpr const char* operation = "limiting the runner's memory";
    constexpr rlim_t mostMemory = rlim_t{4} << 30;
    // Otherwise each thread would reserve the user's `ulimit -s`.
    constexpr std::size_t threadStack = 8 << 20;
    pthread_attr_t threads;
    ::pthread_attr_init(&threads);
    ::pthread_attr_setstacksize(&threads, threadStack);
    ::pthread_setattr_default_np(&threads);
    ::pthread_attr_destroy(&threads);

    rlimit limit{};
    TRY(check(::getrlimit(RLIMIT_AS, &limit), operation));
    limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, mostMemory);
    return check(::setrlimit(RLIMIT_AS, &limit), operation);
#endif
}

Result<> filterCalls()
{
    const sock_fprog program{std::size(filterOfRunner), const_cast<sock_filter*>(filterOfRunner)};
    TRY(check(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "forbidding new privileges"));
    return check(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program),
                 "installing the runner's system call filter");
}

} // namespace

Result<sys::UniqueFd> openApart(const std::string& path, Access access)
{
    auto mount = TRY(
        sys::ownFd(::open_tree(AT_FDCWD, path.c_str(), OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE),
                   "opening", path));
    if (access == Access::Read)
        TRY(makeReadOnly(mount.get()));
    return mount;
}

Result<> confine()
{
    if (::getpid() != 1)
        return fail(Error::Code::State, "the runner has no PID namespace of its own");
    TRY(leaveFiles());
    TRY(limitMemory());
    TRY(setCapabilities(keptCapabilities, 0));
    return filterCalls();
}

} // namespace paddock::confinement
