#include "core/isolation/helper/launch.h"

#include <csignal>
#include <linux/sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace paddock::isolation {
namespace {

/// Whichever step met it, a missing system call has one cause and one fix.
Error explainMissingCall(const Error& error)
{
    if (error.errnum() != ENOSYS)
        return error;
    return {Error::Code::Unsupported, "this kernel lacks a system call that Paddock needs (" +
                                          error.message() +
                                          "); use Linux 6.1 or later, outside any container"};
}

Result<> applyPhase(Step::Phase phase, Steps steps, Setup& setup)
{
    for (const Step& step : steps)
        if (step.phase == phase)
            TRY(step.apply(setup));
    return {};
}

} // namespace

Result<sys::Child> launch(Setup setup, Steps steps)
{
    TRY(applyPhase(Step::Phase::BeforeClone, steps, setup));
    int pidFd = -1;
    clone_args arguments{};
    arguments.flags = CLONE_PIDFD | setup.cloneFlags;
    arguments.pidfd = reinterpret_cast<std::uintptr_t>(&pidFd);
    arguments.exit_signal = SIGCHLD;
    arguments.cgroup = setup.cloneCgroup;
    const auto pid = static_cast<pid_t>(::syscall(SYS_clone3, &arguments, sizeof arguments));
    if (pid == 0) {
        if (const auto applied = applyPhase(Step::Phase::AfterClone, steps, setup); !applied)
            ignore(setup.control.send(wire::Failed::from(explainMissingCall(applied.error()))));
        ::_exit(1);
    }
    if (pid < 0)
        return fail(explainMissingCall(explainNamespaces(errno)));
    return sys::Child(pid, sys::UniqueFd(pidFd));
}

Result<> execInit(const std::string& path)
{
    ::execve(path.c_str(), sys::pointersTo({"paddock-init"}).data(), sys::pointersTo({}).data());
    return failErrno("starting", path);
}

Error explainNamespaces(int errnum)
{
    if (errnum == EINVAL || errnum == ENOSPC)
        return {
            Error::Code::Unsupported,
            "this host refuses new mount, PID, network, IPC, UTS or cgroup namespaces; use a kernel that has "
            "them, with the user.max_*_namespaces settings above 0"};
    return Error::system(errnum, "making the sandbox's namespaces");
}

} // namespace paddock::isolation
