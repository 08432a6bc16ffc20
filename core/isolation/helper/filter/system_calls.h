#pragma once

#include <string_view>

/// What a sandbox may ask of the kernel. A call in none of these lists gets ENOSYS, which makes
/// libraries fall back as they would on an older kernel. That includes clone3, whose flags a filter
/// cannot read. Names that this architecture or libseccomp lacks are passed over.
namespace paddock::isolation::calls {

constexpr std::string_view allowed =
    // Files
    "access chdir chmod chown close close_range copy_file_range creat dup dup2 dup3 faccessat faccessat2 "
    "fadvise64 fallocate fchdir fchmod fchmodat fchmodat2 fchown fchownat fcntl fdatasync flock fstat "
    "fstatfs "
    "fsync ftruncate futimesat getcwd getdents getdents64 ioctl lchown link linkat lseek lstat mkdir mkdirat "
    "mknod mknodat name_to_handle_at newfstatat open openat openat2 pipe pipe2 pread64 preadv preadv2 "
    "pwrite64 pwritev pwritev2 read readahead readlink readlinkat readv rmdir sendfile splice stat statfs "
    "statx symlink symlinkat sync sync_file_range syncfs tee truncate umask unlink unlinkat utime utimensat "
    "utimes vmsplice write writev "
    "fgetxattr flistxattr fremovexattr fsetxattr getxattr lgetxattr listxattr llistxattr lremovexattr "
    "lsetxattr removexattr setxattr "
    // Waiting
    "epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_pwait2 epoll_wait eventfd eventfd2 futex "
    "futex_requeue futex_wait futex_waitv futex_wake inotify_add_watch inotify_init inotify_init1 "
    "inotify_rm_watch io_cancel io_destroy io_getevents io_pgetevents io_setup io_submit pause poll ppoll "
    "pselect6 select "
    // Memory
    "brk get_mempolicy madvise map_shadow_stack mbind membarrier memfd_create mincore mlock mlock2 mlockall "
    "mmap mprotect mremap mseal msync munlock munlockall munmap pkey_alloc pkey_free pkey_mprotect "
    "remap_file_pages set_mempolicy "
    // Processes and threads
    "arch_prctl capget capset chroot clone exit exit_group fork get_robust_list getcpu getegid geteuid "
    "getgid "
    "getgroups getpgid getpgrp getpid getppid getpriority getresgid getresuid getrlimit getrusage getsid "
    "gettid getuid ioprio_get ioprio_set personality prctl prlimit64 restart_syscall rseq "
    "sched_get_priority_max sched_get_priority_min sched_getaffinity sched_getattr sched_getparam "
    "sched_getscheduler sched_rr_get_interval sched_setaffinity sched_setattr sched_setparam "
    "sched_setscheduler sched_yield set_robust_list set_tid_address setfsgid setfsuid setgid setgroups "
    "setpgid setpriority setregid setresgid setresuid setreuid setrlimit setsid setuid unshare vfork wait4 "
    "waitid "
    // Confining oneself further
    "landlock_add_rule landlock_create_ruleset landlock_restrict_self seccomp "
    // Debuggers; the PID namespace keeps them to the sandbox's own processes
    "kcmp pidfd_getfd process_vm_readv process_vm_writev ptrace "
    // Signals
    "kill pidfd_open pidfd_send_signal rt_sigaction rt_sigpending rt_sigprocmask rt_sigqueueinfo "
    "rt_sigreturn "
    "rt_sigsuspend rt_sigtimedwait rt_tgsigqueueinfo sigaltstack signalfd signalfd4 tgkill tkill "
    // Time and facts
    "adjtimex alarm clock_adjtime clock_getres clock_gettime clock_nanosleep getitimer getrandom "
    "gettimeofday "
    "nanosleep setitimer sysinfo time timer_create timer_delete timer_getoverrun timer_gettime timer_settime "
    "timerfd_create timerfd_gettime timerfd_settime times uname "
    // Sockets and IPC, in the sandbox's own namespaces
    "accept accept4 bind connect getpeername getsockname getsockopt listen recvfrom recvmmsg recvmsg "
    "sendmmsg "
    "sendmsg sendto setsockopt shutdown socket socketpair "
    "mq_getsetattr mq_notify mq_open mq_timedreceive mq_timedsend mq_unlink msgctl msgget msgrcv msgsnd "
    "semctl semget semop semtimedop shmat shmctl shmdt shmget";

/// Refused with EPERM.
constexpr std::string_view forbidden =
    "acct add_key bpf clock_settime delete_module fanotify_init finit_module init_module io_uring_enter "
    "io_uring_register io_uring_setup ioperm iopl kexec_file_load kexec_load open_by_handle_at "
    "perf_event_open quotactl quotactl_fd reboot request_key settimeofday swapoff swapon syslog userfaultfd "
    "vhangup";

/// Refused with EPERM, or with ENOSYS where containers run.
constexpr std::string_view keyrings = "keyctl";

/// Refused with EPERM unless nested namespaces are switched on.
constexpr std::string_view nesting =
    "fsconfig fsmount fsopen fspick mount mount_setattr move_mount open_tree "
    "pivot_root setdomainname sethostname setns umount2";

/// In a set-up on an image, these return 0 and do nothing.
constexpr std::string_view pretended =
    "capset chown fchown fchownat lchown setfsgid setfsuid setgid setgroups "
    "setregid setresgid setresuid setreuid setuid";

/// Always paused for the daemon.
constexpr std::string_view executing = "execve execveat";

/// Paused for the daemon unless the rename fix is switched off, or they bear the renameMark.
constexpr std::string_view renaming = "rename renameat renameat2";

} // namespace paddock::isolation::calls
