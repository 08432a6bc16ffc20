#include "core/base/sys/files.h"
#include "tests/network/gate/gated_cell.h"

namespace paddock::test {
namespace {

TEST(Owner, EachOfSeveralProgramsIsNamed)
{
    GatedCell cell;
    const auto shell = cell.start("exec bash -c 'exec 3<>/dev/tcp/a.test/1; read <&3'");
    const auto first = cell.connects.next();
    const auto curl = cell.start("curl -s http://b.test/");
    const auto second = cell.connects.next();
    const auto own = cell.dial("c.test", 80, true);
    const auto third = cell.connects.next();
    EXPECT_EQ(first.process, "bash");
    EXPECT_EQ(second.process, "curl");
    EXPECT_EQ(third.process, "cell");
    EXPECT_EQ(third.pid, 1);
}

TEST(Owner, ASocketThatNoProcessInsideHasIsStillDecided)
{
    GatedCell cell;
    const auto client = cell.dial("a.test", 80);
    const auto event = cell.connects.next();
    EXPECT_EQ(event.verdict, policy::Verdict::Hold);
    EXPECT_EQ(event.pid, std::nullopt);
    EXPECT_EQ(event.process, "");
}

TEST(Owner, AnIpv6SocketThatSpeaksIpv4IsFound)
{
    GatedCell cell;
    const auto client = cell.dial("::ffff:" + cell.addressOf("a.test"), 80, true);
    const auto event = cell.connects.next();
    EXPECT_EQ(event.host, "a.test");
    EXPECT_EQ(event.pid, 1);
}

TEST(Owner, ANonDumpableProgramIsFoundThroughItsHostPid)
{
    // Running a file that cannot be read makes a process non-dumpable.
    const TempFolder folder;
    const auto hidden = folder.write("hidden", must(sys::readFile("/bin/bash")), 0111);
    const auto allPids = [] {
        std::vector<pid_t> pids;
        for (const auto& entry : must(sys::listFolder(must(sys::openAt(AT_FDCWD, "/proc", O_RDONLY)).get())))
            if (std::isdigit(entry.name[0]))
                pids.push_back(std::stoi(entry.name));
        return pids;
    };
    const auto nameSeen = [&](gate::Options options) {
        GatedCell cell({}, std::move(options));
        const auto output = cell.start("exec " + hidden + " -c 'exec 3<>/dev/tcp/a.test/1; read <&3'");
        return cell.connects.next().process;
    };
    EXPECT_EQ(nameSeen({.hostPids = allPids}), "hidden");
    EXPECT_EQ(nameSeen({}), "");
}

TEST(Owner, IsFoundWhenTheRedirectChangesTheSourcePort)
{
    GatedCell cell;
    std::vector<sys::UniqueFd> clients;
    for (const char* name : {"a.test", "b.test", "c.test"}) {
        clients.push_back(cell.socket(AF_INET, SOCK_STREAM, true));
        ASSERT_EQ(bindTo(clients.back().get(), "0.0.0.0", 40000), 0);
        ASSERT_EQ(connectTo(clients.back().get(), cell.addressOf(name), 80), 0);
        const auto event = cell.connects.next();
        EXPECT_EQ(event.host, name);
        EXPECT_EQ(event.pid, 1) << name;
    }
}

} // namespace
} // namespace paddock::test
