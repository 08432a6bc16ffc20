// System calls, made so that they change nothing even when root makes them outside a sandbox.

#include "app/probe/probe.h"

#include <csignal>
#include <fcntl.h>
#include <linux/io_uring.h>
#include <linux/keyctl.h>
#include <linux/userfaultfd.h>
#include <sched.h>
#include <stdexcept>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace paddock::probe {
namespace {

/// A call with an argument that the kernel rejects. Hearing that `rejection` shows that it got there.
struct HollowCall {
    const char* name;
    int rejection;
    long number;
    long first = 0;
    long second = 0;
};

constexpr long highBit = 1L << 32;
constexpr HollowCall hollowCalls[] = {
    {"mount", EFAULT, SYS_mount},
    {"umount2", EINVAL, SYS_umount2, 0, -1},
    {"open_tree", EFAULT, SYS_open_tree, AT_FDCWD},
    {"mount_setattr", EINVAL, SYS_mount_setattr, -1},
    {"setns", EBADF, SYS_setns, -1},
    {"bpf", EINVAL, SYS_bpf, -1},
    {"perf_event_open", EFAULT, SYS_perf_event_open},
    {"finit_module", EBADF, SYS_finit_module, -1, -1},
    {"delete_module", EFAULT, SYS_delete_module},
    {"add_key", EFAULT, SYS_add_key},
    {"request_key", EFAULT, SYS_request_key},
    {"clone3", EINVAL, SYS_clone3},
    {"process_madvise", EBADF, SYS_process_madvise, -1},
    {"TIOCSTI", EBADF, SYS_ioctl, -1, TIOCSTI},
    {"TIOCSTI-high", EBADF, SYS_ioctl, -1, TIOCSTI | highBit},
    {"TIOCLINUX", EBADF, SYS_ioctl, -1, TIOCLINUX},
    {"TIOCSETD", EBADF, SYS_ioctl, -1, TIOCSETD},
    {"TIOCGWINSZ", EBADF, SYS_ioctl, -1, TIOCGWINSZ},
};

Answer reachKernel(const Arguments& given)
{
    for (const auto& call : hollowCalls) {
        if (given[0] != call.name)
            continue;
        const Answer answer = answerOf(::syscall(call.number, call.first, call.second, 0L, 0L, 0L, 0L));
        return answer.error == call.rejection ? Answer{} : answer;
    }
    throw std::invalid_argument(given[0]);
}

Answer makeRing(const Arguments& /*given*/)
{
    io_uring_params parameters{};
    return answerOf(::syscall(SYS_io_uring_setup, 1, &parameters));
}

/// A thread's keyring ends with the thread.
Answer makeKeyring(const Arguments& /*given*/)
{
    return answerOf(::syscall(SYS_keyctl, KEYCTL_GET_KEYRING_ID, KEY_SPEC_THREAD_KEYRING, 1));
}

Answer makeFaultHandler(const Arguments& /*given*/)
{
    return answerOf(::syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY));
}

Answer cloneIntoUserNamespace(const Arguments& /*given*/)
{
    const long child = ::syscall(SYS_clone, CLONE_NEWUSER | SIGCHLD, 0L, 0L, 0L, 0L);
    if (child == 0)
        ::_exit(0);
    return answerOf(child < 0 ? child : ::wait(nullptr));
}

Answer makeMountWritable(const Arguments& given)
{
    mount_attr change{.attr_clr = MOUNT_ATTR_RDONLY};
    return answerOf(::mount_setattr(AT_FDCWD, given[0].c_str(), 0, &change, sizeof change));
}

/// The same in user and mount namespaces of its own, where it has every capability.
Answer unlockMount(const Arguments& given)
{
    if (::unshare(CLONE_NEWUSER | CLONE_NEWNS) < 0)
        return {errno, "unshare"};
    return makeMountWritable(given);
}

/// Likewise, tries to take a mount away: the "given" one, or one of its "own" that it first puts there.
Answer liftMount(const Arguments& given)
{
    if (::unshare(CLONE_NEWUSER | CLONE_NEWNS) < 0)
        return {errno, "unshare"};
    if (given[1] == "own" && ::mount("tmpfs", given[0].c_str(), "tmpfs", 0, nullptr) < 0)
        return {errno, "mount"};
    return answerOf(::umount2(given[0].c_str(), MNT_DETACH));
}

/// As a sandbox within the sandbox would.
Answer mountOwnProc(const Arguments& /*given*/)
{
    if (::unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID) < 0)
        return {errno, "unshare"};
    const pid_t child = ::fork();
    if (child == 0)
        ::_exit(answerOf(::mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr)).error);
    int status = 0;
    return {child < 0 || ::waitpid(child, &status, 0) < 0 ? errno : WEXITSTATUS(status)};
}

#ifdef __x86_64__
/// Calls getpid as a program of another ABI would. Being killed by a filter is reported as EPERM.
Answer callAsOtherAbi(const Arguments& given)
{
    const pid_t child = ::fork();
    if (child == 0) {
        ::prctl(PR_SET_DUMPABLE, 0);
        long result = 20;
        if (given[0] == "x32")
            result = ::syscall(SYS_getpid | 0x40000000);
        else
            asm volatile("int $0x80" : "+a"(result) : : "memory", "r8", "r9", "r10", "r11");
        ::_exit(result > 0 ? 0 : 1);
    }
    int status = 0;
    if (child < 0 || ::waitpid(child, &status, 0) < 0)
        return {errno};
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS)
        return {EPERM, "SIGSYS"};
    return {status == 0 ? 0 : ENOSYS};
}
#endif

} // namespace

Operations callOperations()
{
    return {
        {"reach", {1, reachKernel}},
        {"io-uring", {0, makeRing}},
        {"keyring", {0, makeKeyring}},
        {"userfaultfd", {0, makeFaultHandler}},
        {"unshare-user", {0, [](const Arguments&) { return answerOf(::unshare(CLONE_NEWUSER)); }}},
        {"unshare-cgroup",
         {0, [](const Arguments&) { return answerOf(::unshare(CLONE_NEWUSER | CLONE_NEWCGROUP)); }}},
        {"mount-proc", {0, mountOwnProc}},
        {"clone-user", {0, cloneIntoUserNamespace}},
        {"make-writable", {1, makeMountWritable}},
        {"unlock-mount", {1, unlockMount}},
        {"lift-mount", {2, liftMount}},
#ifdef __x86_64__
        {"abi", {1, callAsOtherAbi}},
#endif
    };
}

} // namespace paddock::probe
