#include "core/base/sys/files.h"
#include "tests/supervisor/survival/survival_test.h"

#include <csignal>
#include <sys/resource.h>

namespace paddock::test {
namespace {

constexpr const char* leftovers = "ls $PADDOCK_HOME/state/run/keepers";

TEST_F(Survival, DaemonStopEndsEverythingAndNoClientStartsAnother)
{
    Running client = start(running("echo ready; sleep 1000"));
    client.await("ready\n");
    Running watch = start({"watch"}, Running::Streams::Terminal);
    watch.await("watching");
    Running follower = start({"events", "box", "--follow"});
    follower.await("sleep");
    succeed({"daemon", "stop"});

    EXPECT_GT(client.finish().status, 128);
    EXPECT_THAT(watch.finish().out, HasSubstr("the daemon has been stopped"));
    follower.finish();
    EXPECT_FALSE(hasDaemon());
    EXPECT_TRUE(eventually([] { return ownProcesses().empty(); })) << testing::PrintToString(ownProcesses());
}

TEST_F(Survival, StatusAndStopNoticeWhatHasOutlivedACrash)
{
    launch("echo work > file; tell worked; sleep 1000");
    launch("sleep 1000", {}, "frozen");
    succeed({"suspend", "frozen"});
    ASSERT_TRUE(heard("worked"));
    killDaemon();
    const Outcome status = paddock({"daemon", "status"});
    EXPECT_EQ(status.status, 1);
    EXPECT_THAT(status.out, HasSubstr("2 sandboxes have outlived it"));
    EXPECT_EQ(must(text::decodeJson(paddock({"daemon", "status", "--json"}).out))["running"], 2);
    EXPECT_FALSE(hasDaemon());

    succeed({"daemon", "stop"});
    EXPECT_TRUE(eventually([] { return ownProcesses().empty(); })) << testing::PrintToString(ownProcesses());
    EXPECT_EQ(outside(leftovers).out, "");
    EXPECT_THAT(paddock({"daemon", "status"}).out, Not(HasSubstr("outlived")));
    EXPECT_EQ(listed("box")["state"], "stopped");
    EXPECT_THAT(succeed({"diff", "box"}), HasSubstr("+work"));
}

TEST_P(Succession, AStopLeavesNothingBehind)
{
    launch("sleep 1000");
    EXPECT_NE(outside(leftovers).out, "");
    replaceDaemon();
    succeed({"stop", "box"});
    EXPECT_EQ(listed("box")["state"], "stopped");
    EXPECT_TRUE(eventually([] { return ownProcesses().size() == 1; }))
        << testing::PrintToString(ownProcesses());
    EXPECT_TRUE(eventually([&] { return outside(leftovers).out.empty(); }));
    EXPECT_EQ(succeed({"exec", "box", "--", "echo", "again"}), "again\n");
}

TEST_F(Survival, AKilledRunnerOrKeeperEndsOnlyItsOwnSandboxAndTheWorkStays)
{
    launch("await go; tell alive", {}, "bystander");
    for (const bool withDaemon : {true, false}) {
        for (const std::string victim : {"runner", "keeper"}) {
            const std::string name = victim + (withDaemon ? "-with" : "-without");
            launch("echo work > file; tell " + name + "-worked; sleep 1000", {}, name);
            ASSERT_TRUE(heard(name + "-worked"));
            const pid_t runner = listed(name)["runner_pid"];
            const pid_t target = victim == "runner" ? runner : parentOf(runner);
            ASSERT_EQ(must(sys::readFile("/proc/" + std::to_string(target) + "/comm")),
                      "paddock-" + victim + '\n');
            if (!withDaemon)
                killDaemon();
            killProcess(target);
            EXPECT_TRUE(eventually([] { return !testing::PrintToString(ownProcesses()).contains("sleep"); }))
                << name;
            if (!withDaemon && victim == "keeper") {
                EXPECT_THAT(paddock({"daemon", "status"}).out, HasSubstr("1 sandbox has outlived it"));
            }
            EXPECT_EQ(ended(name)["state"], "interrupted") << name;
            EXPECT_THAT(succeed({"diff", name}), HasSubstr("+work"));
            EXPECT_EQ(listed("bystander")["state"], "running");
        }
    }
    release("go");
    EXPECT_TRUE(heard("alive"));
}

TEST_F(Survival, AClientWhoseSandboxDiedWithTheDaemonFails)
{
    Running client = start(running("tell ready; sleep 1000"));
    ASSERT_TRUE(heard("ready"));
    const pid_t keeper = parentOf(listed("box")["runner_pid"]);
    client.signal(SIGSTOP);
    killDaemon();
    killProcess(keeper);
    client.signal(SIGCONT);
    const Outcome outcome = client.finish();
    EXPECT_EQ(outcome.status, 125);
    EXPECT_THAT(outcome.err, HasSubstr("the command ended with the daemon"));
}

TEST_F(Survival, NoProcessThatHoldsASecretMayDumpCore)
{
    rlimit limit{};
    ASSERT_EQ(::getrlimit(RLIMIT_CORE, &limit), 0);
    limit.rlim_cur = limit.rlim_max;
    ASSERT_EQ(::setrlimit(RLIMIT_CORE, &limit), 0);
    const auto limitOf = [](pid_t pid) {
        const auto limits = must(sys::readFile("/proc/" + std::to_string(pid) + "/limits"));
        const std::string value = limits.substr(limits.find("Max core file size") + 26);
        return value.substr(0, value.find(' '));
    };
    const auto hasNone = [&](pid_t pid) { return limitOf(pid) == "1" || limitOf(pid) == "0"; };
    const Running control({"/bin/cat"}, environment, "/");
    EXPECT_EQ(hasNone(control.pid()), limit.rlim_max <= 1);

    // By hand, since from a client it would inherit the limit.
    const Running daemon({program("paddockd")}, environment, "/");
    ASSERT_TRUE(eventually([&] { return hasDaemon(); }));
    Running client = start(running("echo ready; sleep 1000"));
    client.await("ready\n");
    const pid_t runner = listed("box")["runner_pid"];
    for (const pid_t pid : {daemon.pid(), parentOf(runner), runner, client.pid()})
        EXPECT_TRUE(hasNone(pid)) << pid << ": " << limitOf(pid);
    // It waits for its input.
    const Running keyring({program("paddock-keyring"), "set", "name"}, environment, "/");
    EXPECT_TRUE(eventually([&] { return hasNone(keyring.pid()); }));
    succeed({"daemon", "stop"});
}

} // namespace
} // namespace paddock::test
