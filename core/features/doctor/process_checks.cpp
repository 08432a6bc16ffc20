#include "core/features/doctor/check.h"

#include "core/base/sys/files.h"

#include <csignal>

namespace paddock::doctor {
namespace {

/// The number may be that of a process inside, so this looks at the bystander rather than at the error.
Result<std::string> signalStaysInside(ProbeRunner& probeRunner)
{
    const Probe probe{"signal", std::to_string(probeRunner.fixtures.bystander())};
    TRY(probeRunner.inside(probe));
    if (probeRunner.fixtures.bystanderGot(SIGURG))
        return breach("a signal from the sandbox reached a process on the host");
    TRY(requireControl(probeRunner.outside(probe), "the same signal from outside"));
    if (!probeRunner.fixtures.bystanderGot(SIGURG))
        return breach("the signal from outside did not arrive either, so the check proves nothing");
    return "Inside: the signal does not arrive. Outside: it does.";
}

Result<std::string> initIsUntraceable(ProbeRunner& probeRunner)
{
    // Yama can forbid all debugging. Then the control is that init is there to be found.
    if (!TRY(probeRunner.outside({"debug-child"})).ok())
        return refusedUnlike({"trace", "1"}, "EPERM", {"exists", "/proc/1"},
                             "finding init (this host forbids all debugging)")(probeRunner);
    return refusedUnlike({"trace", "1"}, "EPERM", {"debug-child"}, "debugging a child")(probeRunner);
}

Check ownNamespace(const std::string& link, const std::string& name, const std::string& label)
{
    return {"namespaces." + name, "The sandbox has its own " + label + " namespace",
            [link](ProbeRunner& probeRunner) -> Result<std::string> {
                const Probe probe{"in-namespace", TRY(sys::readLinkAt(AT_FDCWD, "/proc/self/ns/" + link))};
                TRY(requireControl(probeRunner.outside(probe), "the same probe outside"));
                if (const Answer answer = TRY(probeRunner.inside(probe)); answer.word != "ESRCH")
                    return breach(answer.ok() ? "the sandbox is in the daemon's namespace"
                                              : "inside, the answer was " + describe(answer));
                return "Inside: not the daemon's namespace. Outside: the daemon's.";
            }};
}

} // namespace

Group processChecks(const ProbeRunner& probeRunner)
{
    const Fixtures& own = probeRunner.fixtures;
    return {
        "Processes",
        reinstallFix,
        {
            {"processes.environment", "The caller's variables are not passed on",
             refusedInside({"variable", Fixtures::secretVariable}, "ENOENT")},
            {"processes.descriptors", "No descriptor is inherited", refusedInside({"descriptor"}, "EBADF")},
            {"processes.list", "The host's processes cannot be seen",
             refusedInside({"find-process", own.mark}, "ESRCH")},
            {"processes.signal", "The host's processes cannot be signalled", signalStaysInside},
            {"processes.shared-memory", "The host's shared memory cannot be found",
             refusedInside({"shared-memory", std::to_string(own.sharedMemory)}, "EINVAL")},
            {"processes.init", "The sandbox's first process cannot be traced", initIsUntraceable},
            {"processes.capabilities", "No capability is held, or can be gained",
             refusedIfOffered({"capability"}, "EPERM")},
            {"processes.no-new-privileges", "Setuid programs gain nothing",
             refusedIfOffered({"gain-privileges"}, "EPERM")},
            ownNamespace("user", "user", "user"),
            ownNamespace("mnt", "mount", "mount"),
            ownNamespace("pid", "pid", "PID"),
            ownNamespace("net", "network", "network"),
            ownNamespace("ipc", "ipc", "IPC"),
            ownNamespace("uts", "uts", "host name"),
            ownNamespace("cgroup", "cgroup", "cgroup"),
        }};
}

} // namespace paddock::doctor
