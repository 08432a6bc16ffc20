#include "core/isolation/helper/launch.h"

#include "core/base/sys/sockets.h"
#include "core/isolation/wire/missing_call.h"

#include <array>
#include <csignal>
#include <linux/sched.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace paddock::isolation {
namespace {

Result<> applyPhase(Step::Phase phase, Steps steps, Setup& setup)
{
    for (const Step& step : steps)
        if (step.phase == phase)
            TRY(step.apply(setup));
    return {};
}

pid_t cloneProcess(clone_args arguments)
{
    return static_cast<pid_t>(::syscall(SYS_clone3, &arguments, sizeof arguments));
}

/// `kinship` says whose child it becomes. The new process never returns.
Result<sys::Child> cloneInit(Setup& setup, Steps steps, clone_args kinship)
{
    int pidFd = -1;
    kinship.flags |= CLONE_PIDFD | setup.cloneFlags;
    kinship.pidfd = reinterpret_cast<std::uintptr_t>(&pidFd);
    kinship.cgroup = setup.cloneCgroup;
    const pid_t pid = cloneProcess(kinship);
    if (pid == 0) {
        if (const auto applied = applyPhase(Step::Phase::AfterClone, steps, setup); !applied)
            ignore(setup.control.send(wire::Failed::from(wire::explainMissingCall(applied.error()))));
        ::_exit(1);
    }
    if (pid < 0)
        return fail(wire::explainMissingCall(explainNamespaces(errno)));
    return sys::Child(pid, sys::UniqueFd(pidFd));
}

/// Only a member of a PID namespace can make one below it, and only a child of whoever called setns() is a
/// member. So two short-lived processes stand in between, while the helper stays where the runner cannot see
/// it. All three become the helper's children. The second process hands init's pidfd back.
Result<sys::Child> cloneInitBelowRunner(Setup& setup, Steps steps)
{
    auto sockets = TRY(sys::makeSocketPair());
    const pid_t first = cloneProcess({.exit_signal = SIGCHLD});
    TRY(check(first, "forking"));
    if (first == 0) {
        wire::Channel helper(std::move(sockets.second), 0);
        const auto cloned = [&]() -> Result<> {
            TRY(check(::setns(setup.runnersPids.get(), CLONE_NEWPID), "entering the runner's namespace"));
            const pid_t second = cloneProcess({.flags = CLONE_PARENT});
            if (second != 0)
                return check(second, "forking");
            auto init = TRY(cloneInit(setup, steps, {.flags = CLONE_PARENT}));
            ignore(helper.send(wire::Found{}, std::array{init.pidFd()}));
            init.release();
            return {};
        }();
        if (!cloned)
            ignore(helper.send(wire::Failed::from(cloned.error())));
        ::_exit(0);
    }
    sockets.second.reset();
    auto answer = TRY(wire::Channel(std::move(sockets.first), wire::replyLimit).receive());
    if (answer.kind == wire::Kind::Failed)
        return fail(TRY(answer.as<wire::Failed>()).error());
    // If init has failed already and is among these two, its pidfd still tells of its end.
    for (int between = 0; between < 2; ++between)
        sys::retry([] { return ::wait(nullptr); });
    return sys::Child(0, std::move(answer.fds.at(0)));
}

} // namespace

Result<> prepare(Setup& setup, Steps steps)
{
    const auto applied = applyPhase(Step::Phase::Ahead, steps, setup);
    return applied ? applied : fail(wire::explainMissingCall(applied.error()));
}

Result<sys::Child> launch(Setup setup, Steps steps)
{
    TRY(applyPhase(Step::Phase::BeforeClone, steps, setup));
    return setup.runnersPids ? cloneInitBelowRunner(setup, steps)
                             : cloneInit(setup, steps, {.exit_signal = SIGCHLD});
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
