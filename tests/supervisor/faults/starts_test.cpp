#include "tests/supervisor/faults/fault_test.h"

#include "core/base/sys/files.h"

#include <algorithm>
#include <csignal>
#include <sys/mount.h>

namespace paddock::test {
namespace {

using Starts = FaultTest;

TEST_F(Starts, AStandingGrantIsInEffectBeforeTheFirstCommand)
{
    project.write(
        "paddock.toml",
        "[[secrets]]\nenv = 'TOKEN'\nfrom = 'env:TOKEN'\nhosts = ['api.example.test']\nask = true\n");
    succeed({"trust"});
    environment["TOKEN"] = "made-up-value";
    EXPECT_EQ(inside("echo ${TOKEN:+given}").out, "\n");
    Running asking = start({"run", "--rm", "--", "paddock-ask", "secret", "TOKEN", "--reason", "why"});
    succeed({"approve", awaitRequest()["id"], "--for", "project"});
    ASSERT_EQ(asking.finish().status, 0);
    const std::string placeholder = inside("printf %s $TOKEN").out;
    EXPECT_NE(placeholder, "");
    EXPECT_NE(placeholder, environment["TOKEN"]);
}

class Spare : public FaultTest {
protected:
    /// Starts a sandbox, after which the daemon makes a spare, and returns the pid of that one's runner.
    pid_t makeSpare() const
    {
        succeed({"run", "--rm", "--", "true"});
        std::vector<Process> spares;
        if (!eventually([&] { return (spares = spareRunners()).size() == 1 && count() == 3; }))
            throw std::runtime_error("no spare came");
        return spares[0].pid;
    }

    /// Of helpers, keepers and runners, but for those that wait to be reaped.
    int count() const
    {
        return std::stoi(outside("pgrep -c -r R,S,D,T,t '^paddock-(helper|keeper|runner)$'").out);
    }

    pid_t runnerOfNewSandbox() const
    {
        succeed({"run", "--detach", "--name", "box"});
        return listed("box")["runner_pid"];
    }
};

TEST_F(Spare, ServesTheNextStartWithThatCallersUmask)
{
    const pid_t spare = makeSpare();
    ASSERT_EQ(
        outside("umask 027; paddock run --detach --name box -- sh -c 'umask > mask; sleep 1000'").status, 0);
    EXPECT_EQ(listed("box")["runner_pid"], spare);
    EXPECT_TRUE(eventually([&] { return paddock({"exec", "box", "--", "cat", "mask"}).out == "0027\n"; }));
}

TEST_F(Spare, GoesWholeIfAPartDies)
{
    for (const char* name : {"paddock-helper", "paddock-keeper", "paddock-runner"}) {
        SCOPED_TRACE(name);
        makeSpare();
        const auto all = processesOfTheWorld();
        ::kill(std::ranges::find(all, name, &Process::name)->pid, SIGKILL);
        EXPECT_TRUE(eventually([&] { return count() == 0; }));
    }
    EXPECT_EQ(inside("echo ran").out, "ran\n");
}

TEST_F(Spare, GoesWithItsDaemon)
{
    makeSpare();
    succeed({"daemon", "stop"});
    EXPECT_EQ(count(), 0);
    makeSpare();
    succeed({"daemon", "restart"});
    EXPECT_EQ(count(), 0);
    makeSpare();
    ::kill(daemonPid(), SIGKILL);
    EXPECT_TRUE(eventually([&] { return count() == 0; }));
}

TEST_F(Spare, GoesWhenSomethingIsMounted)
{
    takeOwnMounts();
    const pid_t spare = makeSpare();
    const TempFolder disk;
    must(check(::mount("disk", disk.path().c_str(), "tmpfs", 0, nullptr), "mounting a tmpfs"));
    EXPECT_TRUE(eventually([&] { return count() == 0; }));
    EXPECT_NE(runnerOfNewSandbox(), spare);
    succeed({"daemon", "stop"});
    ::umount2(disk.path().c_str(), MNT_DETACH);
}

TEST_F(Spare, IsNotUsedAfterItsProgramWasReplaced)
{
    const TempFolder programs;
    for (const char* name : {"paddock", "paddockd", "paddock-helper", "paddock-init", "paddock-keeper",
                             "paddock-runner", "paddock-worker"})
        ASSERT_EQ(outside("cp " + program(name) + ' ' + programs.path()).status, 0);
    ASSERT_EQ(outside(programs.path("paddock") + " daemon start").status, 0);
    const pid_t spare = makeSpare();
    ASSERT_EQ(outside("cp --remove-destination " + program("paddock-runner") + ' ' + programs.path()).status,
              0);
    EXPECT_NE(runnerOfNewSandbox(), spare);
    succeed({"daemon", "stop"});
}

} // namespace
} // namespace paddock::test
