#include "core/isolation/helper/network.h"
#include "tests/network/gate/gated_cell.h"

#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>

namespace paddock::test {
namespace {

using testing::HasSubstr;

TEST(Capture, ServersInsideWorkOnEveryLocalAddressAndLowPorts)
{
    GatedCell cell;
    for (const std::string address : {"127.0.0.1", "127.0.0.2", "::1", "198.19.0.1", "fd70:6164:646b::1"}) {
        const int family = address.contains(':') ? AF_INET6 : AF_INET;
        const auto listener = cell.socket(family, SOCK_STREAM);
        ASSERT_EQ(bindTo(listener.get(), family == AF_INET ? "0.0.0.0" : "::", 80), 0);
        ASSERT_EQ(::listen(listener.get(), 1), 0);
        const auto client = cell.dial(address, 80);
        EXPECT_TRUE(talk(client, sys::UniqueFd(::accept(listener.get(), nullptr, nullptr)))) << address;
        EXPECT_EQ(connectTo(cell.socket(family, SOCK_STREAM).get(), address, 81), ECONNREFUSED) << address;
    }
    EXPECT_EQ(cell.connects.size(), 0);
}

TEST(Capture, LoopbackInsideIsNotTheHosts)
{
    const Server outside("127.0.0.1");
    GatedCell cell({.allowPrivate = {"0.0.0.0/0:*"}});
    EXPECT_EQ(connectTo(cell.socket(AF_INET, SOCK_STREAM).get(), "127.0.0.1", outside.port()), ECONNREFUSED);
    EXPECT_FALSE(outside.wasDialled());
}

TEST(Capture, UdpFailsAtOnceExceptOnLoopback)
{
    GatedCell cell({.byDefault = policy::NetworkDefault::Log});
    const auto sendTo = [&](const std::string& address) {
        const auto socket = cell.socket(address.contains(':') ? AF_INET6 : AF_INET, SOCK_DGRAM);
        EXPECT_EQ(connectTo(socket.get(), address, 5300), 0);
        return ::send(socket.get(), "x", 1, 0) == 1 ? 0 : errno;
    };
    EXPECT_EQ(sendTo(publicAddress), EPERM);
    EXPECT_EQ(sendTo(cell.addressOf("docs.example.test")), EPERM);
    EXPECT_EQ(sendTo("2001:db8::1"), EPERM);
    EXPECT_EQ(sendTo("127.0.0.1"), 0);
    EXPECT_EQ(sendTo("::1"), 0);
}

TEST(Capture, IcmpFailsEvenWithARawSocket)
{
    Cell cell;
    const auto ping = [&](const std::string& address) {
        const auto raw = cell.socket(AF_INET, SOCK_RAW);
        EXPECT_EQ(connectTo(raw.get(), address, 0), 0);
        return ::send(raw.get(), "\x08\x00\xf7\xff\x00\x00\x00\x00", 8, 0) == 8 ? 0 : errno;
    };
    EXPECT_EQ(ping(publicAddress), EPERM);
    EXPECT_EQ(ping("127.0.0.1"), 0);
}

TEST(Capture, AddrconfigKeepsBothFamilies)
{
    // getent asks with AI_ADDRCONFIG.
    GatedCell cell;
    const std::string address = cell.addressOf("docs.example.test") + " ";
    EXPECT_THAT(address, testing::StartsWith("28."));
    EXPECT_THAT(cell.run("getent ahostsv4 docs.example.test"), HasSubstr(address));
    EXPECT_THAT(cell.run("getent ahosts docs.example.test"), HasSubstr(address));
    EXPECT_THAT(cell.run("getent ahostsv6 localhost"), HasSubstr("::1 "));
}

TEST(Capture, WorksWhereIpv6IsSwitchedOff)
{
    const Server server(publicAddress, 80);
    Cell cell(Cell::Ipv6::Off);
    const auto opened =
        must(gate::Gate().open(cell.takeDescriptors(), rulesFrom({.allow = {"docs.example.test"}}), {}));
    const auto output = cell.start("curl -sS http://docs.example.test/");
    server.answerHttp("hello");
    EXPECT_EQ(must(sys::readAll(output.get(), 100)), "hello");
    EXPECT_EQ(connectTo(cell.socket(AF_INET6, SOCK_STREAM).get(), "::1", 80), EADDRNOTAVAIL);
}

TEST(Capture, TheGatesOwnPortLeadsNowhere)
{
    GatedCell cell({.allowPrivate = {"0.0.0.0/0:*", "[::/0]:*"}});
    const Server outside("::", isolation::gatePort);
    for (const char* address : {"127.0.0.1", "::1", "198.19.0.1"})
        EXPECT_EQ(howItEnds(cell.dial(address, isolation::gatePort).get()), ECONNRESET) << address;
    EXPECT_EQ(cell.connects.size(), 0);
    EXPECT_FALSE(outside.wasDialled());
}

TEST(Capture, WithoutCapabilitiesItFails)
{
    // A new user namespace has no say over the old network namespace, even if the tests run as root.
    const auto child = static_cast<pid_t>(::syscall(SYS_clone, CLONE_NEWUSER | SIGCHLD, 0, 0, 0, 0));
    if (child == 0)
        ::_exit(errorOf(isolation::routeAllToGate()).errnum() == EPERM ? 0 : 1);
    int status = -1;
    ::waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

} // namespace
} // namespace paddock::test
