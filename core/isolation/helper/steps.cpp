#include "core/isolation/helper/steps.h"

#include "core/base/sys/files.h"
#include "core/base/sys/process.h"
#include "core/isolation/helper/engine_namespaces.h"
#include "core/isolation/helper/launch.h"
#include "core/isolation/helper/privilege.h"
#include "core/isolation/helper/redirect.h"
#include "core/isolation/helper/root.h"
#include "core/isolation/helper/seccomp.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <linux/sched.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace paddock::isolation {
namespace {

using wire::CgroupEntry;

/// The helper needs no network, so it moves into the sandbox's, which init inherits.
Result<> makeNetworkNamespace(Setup& setup)
{
    if (setup.forContainers)
        return enterEnginesNetwork();
    if (::unshare(CLONE_NEWNET) < 0)
        return fail(explainNamespaces(errno));
    return {};
}

Result<> routeToGate(Setup& setup)
{
    setup.routesV6 = TRY(routeAllToGate());
    return setup.forContainers ? redirectContainers(setup.routesV6) : Result<>();
}

Result<> checkDescriptors(Setup& setup)
{
    if (setup.request.belowRunner && !setup.fds.empty()) {
        setup.runnersPids = std::move(setup.fds.back());
        setup.fds.pop_back();
    }
    const auto cgroup = setup.request.cgroup;
    const std::size_t count = setup.fds.size();
    const bool fits = (cgroup == CgroupEntry::None && count == 1) ||
                      (cgroup == CgroupEntry::FolderV2 && count == 2) ||
                      (cgroup == CgroupEntry::TasksFilesV1 && count >= 2);
    if (!fits)
        return fail(Error::Code::Protocol, "launch request with the wrong descriptors");
    return {};
}

template <std::uint64_t Flag>
Result<> cloneWith(Setup& setup)
{
    setup.cloneFlags |= Flag;
    return {};
}

Result<> cloneIntoCgroupV2(Setup& setup)
{
    if (setup.request.cgroup == CgroupEntry::FolderV2) {
        setup.cloneFlags |= CLONE_INTO_CGROUP;
        setup.cloneCgroup = setup.fds[1].get();
    }
    return {};
}

/// If the helper died before this, init still ends when its channel does.
Result<> dieWithHelper(Setup& /*setup*/)
{
    return check(::prctl(PR_SET_PDEATHSIG, SIGKILL), "tying the sandbox to the helper");
}

Result<> joinCgroupV1(Setup& setup)
{
    if (setup.request.cgroup == CgroupEntry::TasksFilesV1)
        for (const auto& tasks : std::span(setup.fds).subspan(1))
            TRY(sys::writeAll(tasks.get(), "0"));
    return {};
}

Result<> makeCgroupNamespace(Setup& /*setup*/)
{
    if (::unshare(CLONE_NEWCGROUP) < 0)
        return fail(explainNamespaces(errno));
    return {};
}

Result<> leaveSession(Setup& /*setup*/)
{
    return check(::setsid(), "leaving the daemon's session");
}

/// A dump would be left in the project, or handed to the machine's crash reporter. The kernel ignores a limit
/// of 0 for a reporter, but takes 1 to mean "none" in both cases.
Result<> forbidCoreDumps(Setup& /*setup*/)
{
    rlimit limit{};
    TRY(check(::getrlimit(RLIMIT_CORE, &limit), "turning core dumps off"));
    limit.rlim_cur = limit.rlim_max = std::min<rlim_t>(limit.rlim_max, 1);
    return check(::setrlimit(RLIMIT_CORE, &limit), "turning core dumps off");
}

/// systemd starts a service with SIGPIPE ignored, and every command would inherit that.
Result<> resetSignals(Setup& /*setup*/)
{
    ::signal(SIGPIPE, SIG_DFL);
    return {};
}

Result<> setHostName(Setup& /*setup*/)
{
    return check(::sethostname(wire::hostName, std::strlen(wire::hostName)), "setting the host name");
}

Result<> openGate(Setup& setup)
{
    setup.network = TRY(openEndpoints(setup.routesV6));
    return {};
}

Result<> mountRoot(Setup& setup)
{
    setup.root = TRY(buildRoot(setup.request));
    setup.proc = TRY(sys::openBeneath(setup.root.get(), "proc", O_RDONLY | O_DIRECTORY));
    return {};
}

Result<> changeRoot(Setup& setup)
{
    return enterRoot(setup.root.get());
}

/// The engine has a copy of the mounts, which has to follow as paths are granted and taken back. Nothing
/// comes back from it, since it is less privileged.
Result<> shareMountsWithEngine(Setup& setup)
{
    if (!setup.forContainers)
        return {};
    return check(::mount(nullptr, "/", nullptr, MS_REC | MS_SHARED, nullptr), "sharing the mounts");
}

Result<> becomeImageOwner(Setup& setup)
{
    return setup.request.installsIntoImage ? becomeUidZero() : Result<>();
}

Result<> closeDescriptorsOnExec(Setup& /*setup*/)
{
    return check(::close_range(0, ~0U, CLOSE_RANGE_CLOEXEC), "closing inherited descriptors");
}

Result<> giveInitItsDescriptors(Setup& setup)
{
    TRY(dropStandardStreams());
    return check(::dup2(setup.fds[0].get(), wire::channelFd), "passing init its channel");
}

Result<> forbidNewPrivileges(Setup& /*setup*/)
{
    return check(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "forbidding new privileges");
}

Result<> filterSystemCalls(Setup& setup)
{
    setup.seccomp = TRY(installFilter(filterFor(setup.request, setup.forContainers)));
    return {};
}

Result<> giveUpCapabilities(Setup& /*setup*/)
{
    return dropCapabilities();
}

Result<> ignoreImageOwnership(Setup& setup)
{
    return setup.request.installsIntoImage ? pretendOwnershipChanges() : Result<>();
}

Result<> reportStarted(Setup& setup)
{
    const Endpoints& network = setup.network;
    const auto init = TRY(sys::openPidFd(::getpid()));
    const std::array<int, wire::Started::FdCount> fds{
        setup.seccomp.get(),       setup.root.get(),          setup.proc.get(),         network.gate.get(),
        network.resolverUdp.get(), network.resolverTcp.get(), network.socketDiag.get(), init.get()};
    return setup.control.send(wire::Started{}, fds);
}

Result<> becomeInit(Setup& /*setup*/)
{
    return execInit(wire::initPath);
}

using enum Step::Phase;

constexpr auto table = std::to_array<Step>({
    {Ahead, "network-namespace", makeNetworkNamespace},
    {Ahead, "routes", routeToGate},

    {BeforeClone, "check-descriptors", checkDescriptors},
    {BeforeClone, "mount-namespace", cloneWith<CLONE_NEWNS>},
    {BeforeClone, "pid-namespace", cloneWith<CLONE_NEWPID>},
    {BeforeClone, "ipc-namespace", cloneWith<CLONE_NEWIPC>},
    {BeforeClone, "uts-namespace", cloneWith<CLONE_NEWUTS>},
    {BeforeClone, "cgroup-v2", cloneIntoCgroupV2},

    {AfterClone, "die-with-helper", dieWithHelper},
    {AfterClone, "cgroup-v1", joinCgroupV1},
    // Only now, so that the namespace's root is the sandbox's own cgroup.
    {AfterClone, "cgroup-namespace", makeCgroupNamespace},
    {AfterClone, "session", leaveSession},
    {AfterClone, "no-core-dumps", forbidCoreDumps},
    {AfterClone, "signals", resetSignals},
    {AfterClone, "host-name", setHostName},
    // Only now, so that the sockets' buffers count against the sandbox's memory.
    {AfterClone, "network", openGate},
    {AfterClone, "build-root", mountRoot},
    {AfterClone, "enter-root", changeRoot},
    {AfterClone, "share-mounts", shareMountsWithEngine},
    {AfterClone, "image-uid-zero", becomeImageOwner},
    {AfterClone, "close-descriptors", closeDescriptorsOnExec},
    {AfterClone, "init-descriptors", giveInitItsDescriptors},
    {AfterClone, "no-new-privileges", forbidNewPrivileges},
    {AfterClone, "system-call-filter", filterSystemCalls},
    {AfterClone, "drop-capabilities", giveUpCapabilities},
    // Only now, since it would make giving up capabilities seem to succeed too.
    {AfterClone, "image-ownership", ignoreImageOwnership},
    {AfterClone, "report-started", reportStarted},
    {AfterClone, "init", becomeInit},
});
static_assert(std::ranges::is_sorted(table, {}, &Step::phase), "the table is in the order of running");

} // namespace

Steps setupSteps()
{
    return table;
}

} // namespace paddock::isolation
