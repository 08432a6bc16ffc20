#include "tests/features/ask/asking_test.h"

#include "core/base/sys/files.h"

#include <csignal>

namespace paddock::test {

class HostCommand : public AskingTest {
protected:
    std::string tool(const std::string& body)
    {
        environment["PATH"] = home.path("bin") + ':' + environment["PATH"];
        return home.write("bin/tool", "#!/bin/sh\n" + body + '\n', 0755);
    }
};

TEST_F(HostCommand, RunsOnceOutsideExactlyAsShown)
{
    const auto program =
        tool(R"(printf '[%s]' "$@" "$PWD" "$COLOUR"; echo ran >>log; echo oops >&2; exit 7)");
    project.write("sub/file", "");
    environment["COLOUR"] = "teal";
    startBox();
    const std::string asks = "cd sub; paddock-ask run tool 'a b' '$HOME;*' '' -- x --reason why";
    Running asking = script(asks);
    const Json request = awaitRequest();
    EXPECT_EQ(request["target"], program + " 'a b' '$HOME;*' '' -- x");
    EXPECT_EQ(request["details"][1]["value"], project.path("sub"));
    EXPECT_FALSE(sys::exists(project.path("sub/log")));

    EXPECT_THAT(succeed({"approve", request["id"], "--for", "project"}), HasSubstr(" once."));
    const Outcome outcome = asking.finish();
    EXPECT_EQ(outcome.status, 7);
    EXPECT_EQ(outcome.out, "[a b][$HOME;*][][--][x][" + project.path("sub") + "][teal]");
    EXPECT_THAT(outcome.err, HasSubstr("oops\n"));
    EXPECT_EQ(events("box", "host_exit").at(0)["exit_code"], 7);

    EXPECT_EQ(json({"grants", "--json"}), Json::array());
    Running again = script(asks);
    succeed({"deny", awaitRequest()["id"]});
    EXPECT_EQ(again.finish().status, 126);
    EXPECT_EQ(sys::readFile(project.path("sub/log")).value(), "ran\n");
}

TEST_F(HostCommand, ALineBreakDoesNotLookLikeItsEscape)
{
    startBox();
    const Running asking = ask({"run", "echo", "a\nb", "a\\nb", "it's\t\\", "--reason", "x"});
    EXPECT_THAT(awaitRequest().value("target", ""), testing::EndsWith(R"(echo $'a\nb' 'a\nb' $'it\'s\t\\')"));
}

TEST_F(HostCommand, ASecretThatNeedsQuotingIsNotStored)
{
    environment["DEPLOY_TOKEN"] = "it's-made-up-0123456789";
    startBox();
    EXPECT_EQ(
        granted({"run", "test", environment["DEPLOY_TOKEN"], "=", "[secret:DEPLOY_TOKEN]", "--reason", "x"})
            .status,
        1);
    EXPECT_THAT(events("box", "request").at(0).value("target", ""),
                HasSubstr("test '[secret:DEPLOY_TOKEN]' ="));
    succeed({"daemon", "stop"});
    EXPECT_EQ(outside("grep -rla made-up-0123456789 " + paddockHome.path()).out, "");
}

TEST_F(HostCommand, APausedSandboxIsListedAsSuchWhileOneWaits)
{
    startBox();
    const Running asking = ask({"run", "true", "--reason", "x"});
    awaitRequest();
    EXPECT_THAT(succeed({"ls"}), HasSubstr("waiting for you"));
    succeed({"suspend", "box"});
    EXPECT_THAT(succeed({"ls"}), HasSubstr("suspended"));
}

TEST_F(HostCommand, RunsOnceForTwoAskers)
{
    tool("echo ran >>log; echo done");
    startBox();
    Running first = ask({"run", "tool", "--reason", "x"});
    Running second = ask({"run", "--", "tool", "--reason", "x"});
    succeed({"approve", oneWith(2)["id"]});
    EXPECT_EQ(first.finish().out + second.finish().out, "done\ndone\n");
    EXPECT_EQ(sys::readFile(project.path("log")).value(), "ran\n");
}

TEST_F(HostCommand, TheProgramShownIsTheOneThatRuns)
{
    project.write("deploy", "#!/bin/sh\necho the users\n", 0755);
    startBox();
    ASSERT_EQ(script("echo 'echo the agents' >deploy; cp deploy new").finish().status, 0);
    EXPECT_EQ(granted({"run", "./deploy", "--reason", "x"}).out, "the users\n");
    EXPECT_THAT(ask({"run", "./new", "--reason", "x"}).finish().err, HasSubstr("no program"));

    Running asking = ask({"run", "./deploy", "--reason", "x"});
    const Json request = awaitRequest();
    project.write("deploy", "#!/bin/sh\necho something else\n", 0755);
    succeed({"approve", request["id"]});
    const Outcome outcome = asking.finish();
    EXPECT_EQ(outcome.status, 126);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr("has changed"));

    const auto stored = paddockHome.write("state/tool", "#!/bin/sh\n", 0755);
    EXPECT_THAT(ask({"run", stored, "--reason", "x"}).finish().err, HasSubstr("a sandbox can change"));
}

TEST_F(HostCommand, EndsWithItsTimeLimitOrItsSandbox)
{
    tool("exec 9>held; flock 9; echo began >$1; sleep 600 & wait");
    startBox();
    const Outcome late = granted({"run", "--timeout", "300ms", "--reason", "x", "--", "tool", "/dev/null"});
    EXPECT_EQ(late.status, 124);
    EXPECT_THAT(late.err, HasSubstr("killed after"));

    ASSERT_EQ(outside("mkfifo " + home.path("began")).status, 0);
    const Running asking = ask({"run", "tool", home.path("began"), "--reason", "x"});
    succeed({"approve", awaitRequest()["id"]});
    ASSERT_EQ(outside("cat " + home.path("began")).out, "began\n");
    EXPECT_NE(outside("flock -n held true").status, 0);
    succeed({"stop", "box"});
    EXPECT_EQ(outside("flock -w 50 held true").status, 0);
}

TEST_F(HostCommand, TakesAlongWhatLeftItsProcessGroup)
{
    tool("exec 9>held; flock 9; $1 sh -c 'echo began >began; exec sleep 600' & $2");
    startBox();
    ASSERT_EQ(outside("mkfifo began").status, 0);
    // `timeout` makes a group of its own, and here outlives its parent.
    EXPECT_EQ(granted({"run", "tool", "timeout 600", "cat began", "--reason", "x"}).out, "began\n");
    ASSERT_EQ(outside("flock -w 20 held true").status, 0);

    const Running asking = ask({"run", "tool", "setsid", "wait", "--reason", "x"});
    succeed({"approve", awaitRequest()["id"]});
    ASSERT_EQ(outside("cat began").out, "began\n");
    EXPECT_NE(outside("flock -n held true").status, 0);
    succeed({"stop", "box"});
    EXPECT_EQ(outside("flock -w 20 held true").status, 0);
}

TEST_F(HostCommand, EndsWithAllItsDescendantsWhenTheDaemonIsKilled)
{
    tool("exec 9>held; flock 9; (setsid sh -c 'echo began >began; exec sleep 600' &); sleep 600");
    startBox();
    ASSERT_EQ(outside("mkfifo began").status, 0);
    const Running asking = ask({"run", "tool", "--reason", "x"});
    succeed({"approve", awaitRequest()["id"]});
    ASSERT_EQ(outside("cat began").out, "began\n");
    EXPECT_NE(outside("flock -n held true").status, 0);
    ASSERT_EQ(::kill(json({"daemon", "status", "--json"})["pid"], SIGKILL), 0);
    EXPECT_EQ(outside("flock -w 50 held true").status, 0);
}

TEST_F(HostCommand, LeavesAServiceThatItStartedIfItEndsByItself)
{
    tool("(setsid sh -c 'echo began >began; cat asked >answer' >/dev/null 2>&1 &); cat began");
    startBox();
    ASSERT_EQ(outside("mkfifo began asked answer").status, 0);
    EXPECT_EQ(granted({"run", "tool", "--reason", "x"}).out, "began\n");
    EXPECT_EQ(outside("echo alive >asked & timeout 50 cat answer").out, "alive\n");
}

TEST_F(HostCommand, SaysWhyItCouldNotStart)
{
    const auto program = home.write("broken", "#!/no/such/shell\n", 0755);
    startBox();
    const Outcome outcome = granted({"run", program, "--reason", "x"});
    EXPECT_EQ(outcome.status, 126);
    EXPECT_THAT(outcome.err, HasSubstr("starting " + program));
}

TEST_F(HostCommand, ItsOutputIsLimitedAndHoldsNoSecret)
{
    tool("echo $DEPLOY_TOKEN; head -c 3000000 /dev/zero");
    environment["DEPLOY_TOKEN"] = "made-up-token-0123456789";
    startBox();
    const Outcome outcome = granted({"run", "tool", "--reason", "x"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_TRUE(outcome.out.starts_with("[secret:DEPLOY_TOKEN]\n"));
    EXPECT_NEAR(static_cast<double>(outcome.out.size()), 1 << 20, 100);
    EXPECT_THAT(outcome.err, HasSubstr("cut after 1 MB"));
}

} // namespace paddock::test
