// The real helper with a table of its own, which lacks the protection that the file "left-out" beside it
// names.

#include "core/base/sys/files.h"
#include "core/isolation/helper/helper.h"

#include "core/isolation/helper/launch.h"
#include "core/isolation/helper/seccomp.h"
#include <algorithm>
#include <arpa/inet.h>
#include <linux/netlink.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace paddock::isolation {
namespace {

using wire::Mount;

constexpr sock_filter allowAll[] = {BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};

Result<sys::UniqueFd> idleSocket(int type)
{
    auto socket = TRY(sys::ownFd(::socket(AF_INET, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "socket"));
    const sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    TRY(check(::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), "bind"));
    if (type == SOCK_STREAM)
        TRY(check(::listen(socket.get(), 1), "listen"));
    return socket;
}

/// Sockets for the gate to wait on, to which nothing is led.
Result<> routeNothing(Setup& setup)
{
    setup.network.gate = TRY(idleSocket(SOCK_STREAM));
    setup.network.resolverUdp = TRY(idleSocket(SOCK_DGRAM));
    setup.network.resolverTcp = TRY(idleSocket(SOCK_STREAM));
    setup.network.socketDiag.reset(::socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
    return {};
}

/// A /proc that is mounted nowhere. Making it takes a mount namespace, so a child that shares this process's
/// descriptors does.
Result<sys::UniqueFd> detachedProc()
{
    const auto child = ::syscall(SYS_clone, CLONE_FILES | CLONE_NEWNS | SIGCHLD, 0L, 0L, 0L, 0L);
    if (child == 0) {
        const int context = ::fsopen("proc", FSOPEN_CLOEXEC);
        ::fsconfig(context, FSCONFIG_CMD_CREATE, nullptr, nullptr, 0);
        ::_exit(
            ::fsmount(context, FSMOUNT_CLOEXEC, MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV | MOUNT_ATTR_NOEXEC));
    }
    int status = 0;
    TRY(check(child < 0 ? child : ::wait(&status), "mounting /proc"));
    return sys::openAt(WEXITSTATUS(status), ".", O_RDONLY | O_DIRECTORY);
}

/// The daemon still gets the sandbox's own /proc, since its watchdog ends what it finds there.
Result<> keepMachineRoot(Setup& setup)
{
    setup.root = TRY(sys::openFolder("/"));
    setup.proc = TRY(detachedProc());
    return {};
}

Result<> execInitOfMachine(Setup& setup)
{
    const auto& mounts = setup.request.mounts;
    const auto init = std::ranges::find(mounts, wire::initPath, &Mount::target);
    return execInit(init == mounts.end() ? "" : init->sources.at(0));
}

Result<> allowEveryCall(Setup& setup)
{
    setup.seccomp = TRY(installFilter(allowAll));
    return {};
}

/// Shows one of the self-check's own folders as it is outside. No other mount is touched.
Result<> bindFixture(Setup& setup, const std::string& name, Mount::Type type)
{
    for (auto& mount : setup.request.mounts)
        if (mount.target.contains("/paddock-doctor-") && sys::baseName(mount.target) == name)
            mount = {type, mount.target, {mount.target}};
    return {};
}

/// A change to the shipped step of that name.
struct Edit {
    std::string_view step;
    Result<> (*with)(Setup&) = nullptr; ///< Runs in its place. Without one, the step is only removed.
    bool keepsStep = false;             ///< The step still runs, after `with`.
};

std::map<std::string, std::vector<Edit>> weakenings()
{
    using enum Mount::Type;
    const auto beforeRoot = [](Result<> (*change)(Setup&)) { return Edit{"build-root", change, true}; };
    const Edit machineRoot{"build-root", keepMachineRoot};
    const Edit machineInit{"init", execInitOfMachine};
    return {
        {"nothing", {}},
        {"root", {machineRoot, Edit{"enter-root"}, machineInit}},
        {"mount-namespace", {Edit{"mount-namespace"}, machineRoot, Edit{"enter-root"}, machineInit}},
        {"network-namespace", {Edit{"network-namespace"}, Edit{"routes"}, Edit{"network", routeNothing}}},
        {"pid-namespace", {Edit{"pid-namespace"}}},
        {"ipc-namespace", {Edit{"ipc-namespace"}}},
        {"uts-namespace", {Edit{"uts-namespace"}, Edit{"host-name"}}},
        {"cgroup-namespace", {Edit{"cgroup-namespace"}}},
        {"descriptors", {Edit{"close-descriptors"}}},
        {"capabilities", {Edit{"drop-capabilities"}}},
        {"new-privileges", {Edit{"no-new-privileges"}}},
        {"cgroup", {Edit{"cgroup-v1"}, Edit{"cgroup-v2"}}},
        {"filter", {Edit{"system-call-filter", allowEveryCall}}},
        {"project-overlay",
         {beforeRoot([](Setup& setup) { return bindFixture(setup, "project", BindWritable); })}},
        {"private-home", {beforeRoot([](Setup& setup) { return bindFixture(setup, "home", BindWritable); })}},
        {"mount-overlay",
         {beforeRoot([](Setup& setup) { return bindFixture(setup, "mounted", BindReadOnly); })}},
    };
}

Result<std::vector<Step>> editedSteps(const std::vector<Edit>& edits)
{
    std::vector<Step> steps(setupSteps().begin(), setupSteps().end());
    for (const Edit& edit : edits) {
        auto found = std::ranges::find(steps, edit.step, &Step::name);
        if (found == steps.end())
            return fail(Error::Code::NotFound, "the helper has no step " + std::string(edit.step));
        const Step::Phase phase = found->phase;
        if (!edit.keepsStep)
            found = steps.erase(found);
        if (edit.with)
            steps.insert(found, {phase, "weakened", edit.with});
    }
    return steps;
}

Result<int> runWeakened()
{
    if (!TRY(sys::readFile("/etc/hosts")).contains("loopback.example.test"))
        return fail(Error::Code::State, "this helper runs only in the tests' own namespaces");
    const auto folder = sys::parentPath(TRY(sys::realPath("/proc/self/exe")));
    const auto leftOut = TRY(sys::readFile(folder + "/left-out"));
    // Every edit is tried, so that one which names no step fails all tests, the control included.
    std::vector<Step> steps;
    for (const auto& [name, edits] : weakenings())
        if (auto edited = TRY(editedSteps(edits)); name == leftOut)
            steps = std::move(edited);
    if (steps.empty())
        return fail(Error::Code::NotFound, "there is no protection " + leftOut);
    // Left open across exec, as a careless parent's would be.
    const sys::UniqueFd stray(::open("/dev/null", O_RDONLY));
    return runHelper("--rootless", steps);
}

} // namespace
} // namespace paddock::isolation

int main()
{
    const auto status = paddock::isolation::runWeakened();
    if (!status)
        std::fprintf(stderr, "%s\n", status.error().message().c_str());
    return status.value_or(2);
}
