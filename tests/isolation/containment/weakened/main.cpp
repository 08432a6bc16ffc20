// The real helper, but for the one layer that the file "left-out" beside it names.

#include "core/base/sys/files.h"
#include "core/isolation/helper/helper.h"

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
Result<netns::Endpoints> noCapture()
{
    netns::Endpoints endpoints;
    endpoints.gate = TRY(idleSocket(SOCK_STREAM));
    endpoints.resolverUdp = TRY(idleSocket(SOCK_DGRAM));
    endpoints.resolverTcp = TRY(idleSocket(SOCK_STREAM));
    endpoints.socketDiag.reset(::socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
    return endpoints;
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

/// Shows one of the self-check's own folders as it is on the host. No other mount is touched.
void bindFixture(std::vector<Mount>& mounts, const std::string& name, Mount::Type type)
{
    for (auto& step : mounts)
        if (step.target.contains("/paddock-doctor-") && sys::baseName(step.target) == name)
            step = {type, step.target, {step.target}};
}

std::map<std::string, Unconfined> weakenings()
{
    using enum Mount::Type;
    return {
        {"nothing", {}},
        {"root", {.hostRoot = detachedProc}},
        {"mount-namespace", {.sharedNamespaces = CLONE_NEWNS, .hostRoot = detachedProc}},
        {"network-namespace", {.sharedNamespaces = CLONE_NEWNET, .network = noCapture}},
        {"pid-namespace", {.sharedNamespaces = CLONE_NEWPID}},
        {"ipc-namespace", {.sharedNamespaces = CLONE_NEWIPC}},
        {"uts-namespace", {.sharedNamespaces = CLONE_NEWUTS}},
        {"cgroup-namespace", {.sharedNamespaces = CLONE_NEWCGROUP}},
        {"descriptors", {.descriptors = true}},
        {"capabilities", {.capabilities = true}},
        {"new-privileges", {.newPrivileges = true}},
        {"cgroup", {.cgroup = true}},
        {"filter", {.systemCalls = allowAll}},
        {"project-overlay",
         {.changeMounts = [](auto& mounts) { bindFixture(mounts, "project", BindWritable); }}},
        {"private-home", {.changeMounts = [](auto& mounts) { bindFixture(mounts, "home", BindWritable); }}},
        {"mount-overlay",
         {.changeMounts = [](auto& mounts) { bindFixture(mounts, "mounted", BindReadOnly); }}},
    };
}

Result<int> runWeakened()
{
    if (!TRY(sys::readFile("/etc/hosts")).contains("loopback.example.test"))
        return fail(Error::Code::State, "this helper runs only in the tests' own namespaces");
    const auto folder = sys::parentPath(TRY(sys::realPath("/proc/self/exe")));
    const auto layer = TRY(sys::readFile(folder + "/left-out"));
    auto socket = TRY(sys::duplicate(wire::channelFd));
    ::dup2(STDIN_FILENO, wire::channelFd);
    // Left open across exec, as a careless parent's would be.
    const sys::UniqueFd stray(::open("/dev/null", O_RDONLY));
    return runHelper(std::move(socket), Privilege::Rootless, weakenings().at(layer));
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
