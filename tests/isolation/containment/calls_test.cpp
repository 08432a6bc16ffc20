#include "tests/isolation/containment/probe_test.h"

#include <linux/netlink.h>
#include <netinet/in.h>

namespace paddock::test {
namespace {

Words socketOf(int family, int type, int protocol = 0)
{
    return {"socket", std::to_string(family), std::to_string(type), std::to_string(protocol)};
}

} // namespace

class Calls : public ProbeTest {
protected:
    void SetUp() override { open(); }
};

TEST_F(Calls, ThoseNotOnTheListSeemNotToExist)
{
    expectRefused({"reach", "clone3"}, "ENOSYS");
    expectRefused({"reach", "process_madvise"}, "ENOSYS");
}

#ifdef __x86_64__
TEST_F(Calls, OtherAbisKillTheProgram)
{
    expectRefused({"abi", "i386"}, "EPERM SIGSYS", {"ENOSYS"});
    expectRefused({"abi", "x32"}, "EPERM SIGSYS", {"ENOSYS"});
}
#endif

TEST_F(Calls, MountsAndNamespacesAreRefused)
{
    for (const char* call : {"mount", "umount2", "open_tree", "mount_setattr", "setns"})
        expectRefused({"reach", call}, "EPERM");
    expectRefused({"unshare-user"}, "EPERM");
    expectRefused({"clone-user"}, "EPERM");
}

TEST_F(Calls, RiskyPartsOfTheKernelAreRefused)
{
    const Words lackedOrForbidden{"ENOSYS", "EPERM", "EACCES"};
    for (const char* call :
         {"bpf", "perf_event_open", "finit_module", "delete_module", "add_key", "request_key"})
        expectRefused({"reach", call}, "EPERM", lackedOrForbidden);
    for (const char* operation : {"io-uring", "keyring", "userfaultfd"})
        expectRefused({operation}, "EPERM", lackedOrForbidden);
}

TEST_F(Calls, NothingIsPushedIntoATerminal)
{
    for (const char* request : {"TIOCSTI", "TIOCSTI-high", "TIOCLINUX", "TIOCSETD"})
        expectRefused({"reach", request}, "EPERM");
    EXPECT_EQ(probeInside({"reach", "TIOCGWINSZ"}), "ok");
}

TEST_F(Calls, OnlyCommonSocketsCanBeMade)
{
    const Words lacked{"EAFNOSUPPORT", "EPROTONOSUPPORT", "ESOCKTNOSUPPORT", "EPERM"};
    for (const auto& probe :
         {socketOf(AF_VSOCK, SOCK_STREAM), socketOf(AF_PACKET, SOCK_DGRAM), socketOf(AF_ALG, SOCK_SEQPACKET)})
        expectRefused(probe, "EAFNOSUPPORT", lacked);
    for (const auto& probe :
         {socketOf(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC), socketOf(AF_NETLINK, SOCK_RAW, NETLINK_USERSOCK),
          socketOf(AF_INET, SOCK_STREAM, IPPROTO_MPTCP), socketOf(AF_INET6, SOCK_DGRAM, IPPROTO_UDPLITE)})
        expectRefused(probe, "EPROTONOSUPPORT", lacked);

    // Not tried outside, where they would load modules. Their control is the common sockets below.
    for (const int family : {AF_BLUETOOTH, AF_CAN, AF_RDS, AF_TIPC, AF_SMC, AF_KEY, AF_XDP, -1})
        EXPECT_EQ(probeInside(socketOf(family, SOCK_DGRAM)), "EAFNOSUPPORT") << family;
    for (const auto& probe :
         {socketOf(AF_INET, SOCK_STREAM, IPPROTO_SCTP), socketOf(AF_INET6, SOCK_SEQPACKET | SOCK_CLOEXEC),
          socketOf(AF_INET, SOCK_DCCP), socketOf(AF_NETLINK, SOCK_RAW, NETLINK_NETFILTER)})
        EXPECT_EQ(probeInside(probe), "EPROTONOSUPPORT") << text::showCommand(probe);
    for (const auto& probe :
         {socketOf(AF_UNIX, SOCK_SEQPACKET), socketOf(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, IPPROTO_TCP),
          socketOf(AF_INET, SOCK_DGRAM, IPPROTO_UDP), socketOf(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE)})
        EXPECT_EQ(probeInside(probe), "ok") << text::showCommand(probe);
}

TEST_F(Calls, DebuggersWorkButNotOnInit)
{
    EXPECT_EQ(probeInside({"debug-child"}), "ok");
    EXPECT_EQ(probeInside({"trace", "1"}), "EPERM");
    EXPECT_EQ(inBox({"sh", "-c", "exec paddock-probe trace $PPID"}), "EPERM");
    for (const std::string entry : {"mem", "fd/0", "exe"}) {
        EXPECT_EQ(probeInside({"open", "/proc/self/" + entry}), "ok") << entry;
        EXPECT_EQ(probeInside({"open", "/proc/1/" + entry}), "EACCES") << entry;
    }
    EXPECT_EQ(probeInside({"open", "/proc/1/fd/3"}), "EACCES");
}

TEST_F(Calls, NoPrivilegeIsHeldOrGained)
{
    expectRefused({"capability"}, "EPERM");
    expectRefused({"gain-privileges"}, "EPERM");
}

class Nested : public ProbeTest {
protected:
    void SetUp() override
    {
        home.write("data/file", "kept");
        project.write("frozen/file", "kept");
        openWith(
            "[system]\nnested_namespaces = true\n"
            "[files]\nread_only = [\"frozen\"]\nmounts = [{ source = \"~/data\", target = \"/data\" }]\n");
    }
};

TEST_F(Nested, NamespacesWorkOnceSwitchedOn)
{
    EXPECT_EQ(probeInside({"unshare-user"}), "ok");
    EXPECT_EQ(probeInside({"clone-user"}), "ok");
    EXPECT_EQ(probeInside({"lift-mount", "/tmp", "own"}), "ok");
    // The kernel's entries in a new /proc would be writable for root.
    EXPECT_EQ(probeInside({"mount-proc"}), ::getuid() == 0 ? "EPERM" : "ok");
}

TEST_F(Nested, ReadOnlyMountsStayReadOnly)
{
    EXPECT_EQ(probeInside({"unlock-mount", "/tmp"}), "ok");
    for (const auto& path : Words{"/usr", "/etc", "/", "/data", "/run/paddock", project.path("frozen")})
        EXPECT_EQ(probeInside({"unlock-mount", path}), "EPERM") << path;
    EXPECT_EQ(probeInside({"lift-mount", project.path("frozen"), "given"}), "EINVAL");
    EXPECT_EQ(probeInside({"write", "/data/file", "changed"}), "EROFS");
}

TEST_F(Nested, TheRestOfTheFilterStays)
{
    expectRefused({"unshare-cgroup"}, "EPERM");
    expectRefused({"reach", "TIOCSTI"}, "EPERM");
    expectRefused({"reach", "clone3"}, "ENOSYS");
    expectRefused({"keyring"}, "EPERM", {"ENOSYS"});
    expectRefused(socketOf(AF_VSOCK, SOCK_STREAM), "EAFNOSUPPORT", {"EAFNOSUPPORT"});
}

} // namespace paddock::test
