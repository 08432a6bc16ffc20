#include "tests/support/cli/box_test.h"

#include "core/base/sys/files.h"
#include "tests/support/cli/mock_server.h"

namespace paddock::test {

using testing::HasSubstr;

class Suspend : public BoxTest {
protected:
    /// The size of the file "ticks" in the sandbox, as the host sees it.
    std::string ticks() const
    {
        return outside("stat -c %s $PADDOCK_HOME/state/workspaces/sandboxes/*/upper/ticks").out;
    }

    void expectTicking() const
    {
        const auto before = ticks();
        EXPECT_TRUE(eventually([&] { return ticks() != before; }));
    }

    /// Another sandbox's whole life is the time in which a tick would have come.
    void expectStill() const
    {
        const auto before = ticks();
        EXPECT_EQ(inside("sleep 0.2").status, 0);
        EXPECT_EQ(ticks(), before);
    }

    void startTicking(const std::string& program) const
    {
        startBox();
        in("box", "touch ticks; setsid " + program + " >>ticks 2>/dev/null </dev/null &");
        expectTicking();
    }
};

TEST_F(Suspend, FreezesAProcessThatKeepsForkingAndExiting)
{
    startTicking("perl -e 'while (1) { syswrite STDOUT, 1; exit if fork }'");
    for (int round = 0; round < 2; ++round) {
        succeed({"suspend", "box"});
        EXPECT_EQ(listed("box")["state"], "suspended");
        expectStill();
        succeed({"resume", "box"});
        EXPECT_EQ(listed("box")["state"], "running");
        expectTicking();
    }
    EXPECT_EQ(events("box", "suspend").size(), 2U);
    EXPECT_EQ(events("box", "resume").size(), 2U);
}

TEST_F(Suspend, NoSignalThawsItAndAStoppedJobStaysStopped)
{
    startTicking("perl -e 'while (1) { syswrite STDOUT, 1; select undef, undef, undef, 0.01 }'");
    in("box", "setsid sleep 1000 >/dev/null 2>&1 & until pkill -STOP -x sleep; do :; done");
    succeed({"suspend", "box"});
    EXPECT_EQ(outside("pkill -CONT -x perl").status, 0);
    expectStill();
    succeed({"resume", "box"});
    expectTicking();
    EXPECT_TRUE(eventually([&] { return in("box", "ps -o state= -C sleep") == "T\n"; }));
}

TEST_F(Suspend, StopKillsItWithoutLettingItRun)
{
    startTicking("perl -e '$SIG{TERM} = $SIG{HUP} = IGNORE; syswrite STDOUT, 1 while 1'");
    succeed({"suspend", "box"});
    succeed({"suspend", "box"});
    const auto before = ticks();
    const Outcome refused = paddock({"exec", "box", "--", "true"});
    EXPECT_EQ(refused.status, 125);
    EXPECT_THAT(refused.err, HasSubstr("paddock resume"));
    EXPECT_THAT(paddock({"rm", "box"}).err, HasSubstr("--force"));

    succeed({"stop", "box"});
    EXPECT_EQ(listed("box")["state"], "stopped");
    EXPECT_EQ(ticks(), before);
    EXPECT_EQ(outside("pgrep perl").status, 1);
    EXPECT_THAT(paddock({"resume", "box"}).err, HasSubstr("not running"));

    in("box", "true");
    succeed({"suspend", "box"});
    succeed({"rm", "--force", "box"});
    EXPECT_TRUE(listed("box").is_null());
}

TEST_F(Suspend, TimeoutsStandStill)
{
    auto command =
        start({"run", "--name", "box", "--timeout", "2s", "--", "sh", "-c", "echo up; sleep 1000"});
    command.await("up");
    succeed({"suspend", "box"});
    EXPECT_EQ(inside("sleep 1000", {"--rm", "--timeout", "2100ms"}).status, 124);
    EXPECT_EQ(listed("box")["state"], "suspended");
    succeed({"resume", "box"});
    const Outcome outcome = command.finish();
    EXPECT_EQ(outcome.status, 124);
    EXPECT_THAT(outcome.err, HasSubstr("paddock resume box"));
}

TEST_F(Suspend, AConnectionThatIsAllowedMeanwhileWaitsForResume)
{
    const MockServer server(publicAddress, 80, "hello");
    auto command = start({"run", "--name", "box", "--", "curl", "-s", "http://docs.example.test"});
    const Json request = awaitRequest();
    succeed({"suspend", "box"});
    succeed({"approve", request["id"].is_string() ? request.value("id", "") : request["id"].dump()});
    EXPECT_EQ(inside("sleep 0.2").status, 0);
    EXPECT_EQ(server.connections(), 0);
    succeed({"resume", "box"});
    EXPECT_EQ(command.finish().out, "hello");
}

TEST_F(Suspend, ItStartsAgainAfterAReboot)
{
    startBox();
    in("box", "echo kept > file; setsid sleep 1000 >/dev/null 2>&1 &");
    succeed({"suspend", "box"});
    crashMachine();
    EXPECT_EQ(outside("pgrep -r R,S,D,T,t sleep").status, 1);
    for (const char* folder : {"state/run", "state/scratch", "state/cache"})
        must(sys::removeTree(paddockHome.path(folder)));
    EXPECT_EQ(listed("box")["state"], "interrupted");
    EXPECT_EQ(in("box", "cat file"), "kept\n");
}

} // namespace paddock::test
