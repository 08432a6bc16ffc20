#pragma once

#include <array>
#include <cstdint>
#include <linux/nsfs.h>
#include <linux/seccomp.h>
#include <linux/sockios.h>
#include <string_view>
#include <sys/ioctl.h>

/// What a runner may ask of the kernel once it is confined. Any other call gets ENOSYS. It has no path and no
/// process number but its sandbox's, so those that take one reach no further. main.cpp adds the calls that
/// are allowed with certain arguments.
namespace paddock::isolation::runner_calls {

constexpr std::string_view allowed =
    // Reading its sandbox's files, /proc and cgroup
    "access close faccessat faccessat2 fcntl flock fstat fstatfs getdents64 lseek newfstatat openat openat2 "
    "pread64 read readlink readlinkat readv statx write writev "
    // Rebuilding a folder for a rename, and emptying the agent's file of events
    "capget capset fchmod ftruncate mkdirat renameat2 unlinkat utimensat "
    // Waiting
    "clock_gettime clock_nanosleep epoll_create1 epoll_ctl epoll_pwait epoll_wait eventfd2 futex "
    "gettimeofday "
    "nanosleep poll ppoll restart_syscall sched_yield time timerfd_create timerfd_settime "
    // Memory and threads
    "brk exit exit_group getcpu geteuid getpid getrandom gettid madvise mmap mprotect mremap munmap rseq "
    "rt_sigaction rt_sigprocmask rt_sigreturn sched_getaffinity set_robust_list sigaltstack sysinfo "
    // Its sandbox's processes
    "pidfd_getfd pidfd_open pidfd_send_signal process_vm_readv tgkill "
    // Relaying. Its keeper connects for it, since a filter cannot see the address.
    "accept accept4 bind getpeername getsockname getsockopt pipe2 recvfrom recvmsg setsockopt shutdown "
    "splice ";

constexpr auto ioctls = std::to_array<std::uint32_t>({
    FIONBIO, FIONREAD, SIOCOUTQNSD, TIOCGPTN, TIOCSWINSZ, TCGETS, NS_GET_PARENT, SECCOMP_IOCTL_NOTIF_RECV,
    SECCOMP_IOCTL_NOTIF_SEND, SECCOMP_IOCTL_NOTIF_ID_VALID,
    // Debian 12's headers lack these, or cannot be included beside the C library's.
    SECCOMP_IOW(4, __u64),                      // SECCOMP_IOCTL_NOTIF_SET_FLAGS
    _IOR(0xB7, 8, int),                         // NS_GET_PID_IN_PIDNS
    _IOC(_IOC_READ | _IOC_WRITE, 0xFF, 11, 64), // PIDFD_GET_INFO
    _IOC(_IOC_READ, 'T', 0x2A, 44),             // TCGETS2
});

} // namespace paddock::isolation::runner_calls
