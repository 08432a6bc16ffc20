#include "core/isolation/helper/sandbox.h"

#include "core/base/sys/files.h"
#include "core/isolation/helper/privilege.h"
#include "core/isolation/helper/root.h"
#include "core/isolation/helper/seccomp.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <linux/sched.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace paddock::isolation {
namespace {

using wire::CgroupEntry;

static_assert(std::string_view(wire::resolverAddress) == netns::resolverAddress);

Result<> validateFds(const wire::Launch& request, std::size_t count)
{
    const bool fits = (request.cgroup == CgroupEntry::None && count == 1) ||
                      (request.cgroup == CgroupEntry::FolderV2 && count == 2) ||
                      (request.cgroup == CgroupEntry::TasksFilesV1 && count >= 2);
    if (!fits)
        return fail(Error::Code::Protocol, "launch request with the wrong descriptors");
    return {};
}

/// Leaves init with /dev/null as its standard streams, its channel, and nothing else.
Result<> arrangeDescriptors(int initChannel, const Unconfined& unconfined)
{
    const auto null = TRY(sys::openAt(AT_FDCWD, "/dev/null", O_RDWR));
    if (!unconfined.descriptors)
        TRY(check(::close_range(0, ~0U, CLOSE_RANGE_CLOEXEC), "closing inherited descriptors"));
    for (const int stream : {0, 1, 2})
        TRY(check(::dup2(null.get(), stream), "replacing a standard stream"));
    return check(::dup2(initChannel, wire::channelFd), "passing init its channel");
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

/// Whichever step met it, a missing system call has one cause and one fix.
Error explainMissingCall(const Error& error)
{
    if (error.errnum() != ENOSYS)
        return error;
    return {Error::Code::Unsupported, "this kernel lacks a system call that Paddock needs (" +
                                          error.message() +
                                          "); use Linux 6.1 or later, outside any container"};
}

/// A dump would be left in the project, or handed to the host's crash reporter. The kernel ignores a limit
/// of 0 for a reporter, but takes 1 to mean "none" in both cases.
Result<> forbidCoreDumps()
{
    rlimit limit{};
    TRY(check(::getrlimit(RLIMIT_CORE, &limit), "turning core dumps off"));
    limit.rlim_cur = limit.rlim_max = std::min<rlim_t>(limit.rlim_max, 1);
    return check(::setrlimit(RLIMIT_CORE, &limit), "turning core dumps off");
}

/// Where init is while the root is still the host's.
std::string initOnHost(const wire::Launch& request)
{
    const auto step = std::ranges::find(request.mounts, wire::initPath, &wire::Mount::target);
    return step == request.mounts.end() ? "" : step->sources.at(0);
}

/// Runs as PID 1 of the new namespaces. Every step must succeed; it returns only if one does not.
Result<> confineAndRunInit(wire::Channel& control, const wire::Launch& request,
                           const std::vector<sys::UniqueFd>& fds, const Unconfined& unconfined)
{
    // If the helper died before this line, init still ends when its channel does.
    TRY(check(::prctl(PR_SET_PDEATHSIG, SIGKILL), "tying the sandbox to the helper"));
    if (request.cgroup == CgroupEntry::TasksFilesV1 && !unconfined.cgroup)
        for (const auto& tasks : std::span(fds).subspan(1))
            TRY(sys::writeAll(tasks.get(), "0"));
    // Only now, so that the namespace's root is the sandbox's own cgroup.
    if (::unshare(CLONE_NEWCGROUP & ~unconfined.sharedNamespaces) < 0)
        return fail(explainNamespaces(errno));
    TRY(check(::setsid(), "leaving the daemon's session"));
    TRY(forbidCoreDumps());
    // systemd starts a service with SIGPIPE ignored, and every command would inherit that.
    ::signal(SIGPIPE, SIG_DFL);

    if ((unconfined.sharedNamespaces & CLONE_NEWUTS) == 0)
        TRY(check(::sethostname(wire::hostName, std::strlen(wire::hostName)), "setting the host name"));
    const netns::Endpoints network = TRY(unconfined.network ? unconfined.network() : netns::setUpCapture());
    const auto root = TRY(unconfined.hostRoot ? sys::openFolder("/") : buildRoot(request));
    const auto proc = TRY(unconfined.hostRoot ? unconfined.hostRoot()
                                              : sys::openBeneath(root.get(), "proc", O_RDONLY | O_DIRECTORY));
    if (!unconfined.hostRoot)
        TRY(enterRoot(root.get()));
    if (request.installsIntoImage)
        TRY(becomeUidZero());
    TRY(arrangeDescriptors(fds[0].get(), unconfined));

    if (!unconfined.newPrivileges)
        TRY(check(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "forbidding new privileges"));
    const auto seccomp =
        TRY(installFilter(unconfined.systemCalls.empty() ? filterFor(request) : unconfined.systemCalls));
    if (!unconfined.capabilities)
        TRY(dropCapabilities());
    // Last, since it would make giving up capabilities seem to succeed too.
    if (request.installsIntoImage)
        TRY(pretendOwnershipChanges());

    const std::array<int, wire::Started::FdCount> handed{seccomp.get(),
                                                         root.get(),
                                                         proc.get(),
                                                         network.gate.get(),
                                                         network.resolverUdp.get(),
                                                         network.resolverTcp.get(),
                                                         network.socketDiag.get()};
    TRY(control.send(wire::Started{}, handed));
    const std::string init = unconfined.hostRoot ? initOnHost(request) : wire::initPath;
    ::execve(init.c_str(), sys::pointersTo({"paddock-init"}).data(), sys::pointersTo({}).data());
    return failErrno("starting", init);
}

} // namespace

Result<sys::Child> startSandbox(wire::Channel& control, const wire::Launch& request,
                                std::vector<sys::UniqueFd> fds, const Unconfined& unconfined)
{
    TRY(validateFds(request, fds.size()));
    int pidFd = -1;
    clone_args arguments{};
    arguments.flags =
        CLONE_PIDFD | ((CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS) &
                       ~unconfined.sharedNamespaces);
    arguments.pidfd = reinterpret_cast<std::uintptr_t>(&pidFd);
    arguments.exit_signal = SIGCHLD;
    if (request.cgroup == CgroupEntry::FolderV2 && !unconfined.cgroup) {
        arguments.flags |= CLONE_INTO_CGROUP;
        arguments.cgroup = fds[1].get();
    }
    const auto pid = static_cast<pid_t>(::syscall(SYS_clone3, &arguments, sizeof arguments));
    if (pid == 0) {
        const auto failure = confineAndRunInit(control, request, fds, unconfined);
        ignore(control.send(wire::Failed::from(explainMissingCall(failure.error()))));
        ::_exit(1);
    }
    if (pid < 0)
        return fail(explainMissingCall(explainNamespaces(errno)));
    return sys::Child(pid, sys::UniqueFd(pidFd));
}

} // namespace paddock::isolation
