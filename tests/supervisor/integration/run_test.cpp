#include "tests/support/cli/cli_test.h"

#include "core/base/sys/files.h"

#include <csignal>
#include <random>

namespace paddock::test {

using testing::HasSubstr;
using Streams = CliTest;

TEST_F(Streams, StayApartAndCarryAnyBytesBothWays)
{
    std::mt19937 random(7);
    std::string bytes(5 << 20, '\0');
    std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
    const Outcome outcome = paddock({"run", "--", "sh", "-c", "cat; echo words >&2; exit 3"}, bytes);
    EXPECT_EQ(outcome.status, 3);
    EXPECT_TRUE(outcome.out == bytes);
    EXPECT_EQ(outcome.err, "words\n");
}

TEST_F(Streams, ArgumentsArriveUntouched)
{
    const Outcome outcome = paddock({"run", "--name", "args", "--", "printf", "%s|", "[a,b]", "", "--rm",
                                     "--", "a b", "\xff\xfe", "\uef80"});
    EXPECT_EQ(outcome.out, "[a,b]||--rm|--|a b|\xff\xfe|\uef80|");
    EXPECT_EQ(events("args", "exec").back()["argv"][7], "\xff\xfe");
}

TEST_F(Streams, KeepTheirOrderWhenTheyShareAFile)
{
    const std::string script = "for i in $(seq 200); do echo o$i; echo e$i >&2; done";
    EXPECT_EQ(outside("paddock run -- sh -c '" + script + "' 2>&1").out,
              outside("sh -c '" + script + "' 2>&1").out);
}

TEST_F(Streams, OutputThatIsOnItsWayThroughAChildArrives)
{
    EXPECT_EQ(inside("exec > >(sleep 0.1; tee build.log); echo result", {"--name", "box"}).out, "result\n");
    EXPECT_THAT(succeed({"diff", "box"}), HasSubstr("+result"));
}

TEST_F(Streams, OutputThatCannotBeWrittenIsAFailure)
{
    const Outcome full = outside("paddock run -- echo hi > /dev/full");
    EXPECT_EQ(full.status, 125);
    EXPECT_THAT(full.err, HasSubstr("No space left"));
    EXPECT_EQ(outside("paddock run -- echo hi > /dev/null").status, 0);
}

TEST_F(Streams, AReaderThatLeavesEndsTheCommand)
{
    EXPECT_EQ(outside("paddock run -- yes | head -1; echo ${PIPESTATUS[0]}").out, "y\n141\n");
}

TEST_F(Streams, AReaderThatStallsHoldsUpOnlyItsOwnCommand)
{
    Running stalled = start({"run", "--name", "stalled", "--", "sh", "-c",
                             "echo on; head -c 200000000 /dev/zero; touch finished"});
    stalled.await("on");
    EXPECT_EQ(inside("echo other").out, "other\n");
    EXPECT_EQ(paddock({"exec", "stalled", "--", "test", "-e", "finished"}).status, 1);
    stalled.signal(SIGTERM);
    EXPECT_TRUE(eventually([&] { return listed("stalled")["state"] == "stopped"; }));
}

TEST_F(Streams, SignalsReachTheCommand)
{
    Running handled = start({"run", "--", "sh", "-c",
                             "trap 'echo caught; exit 9' INT; echo ready; while :; do sleep 0.05; done"});
    handled.await("ready");
    handled.signal(SIGINT);
    const Outcome outcome = handled.finish();
    EXPECT_EQ(outcome.status, 9);
    EXPECT_THAT(outcome.out, HasSubstr("caught"));
    EXPECT_EQ(inside("kill -SEGV $$").status, 128 + SIGSEGV);
}

TEST_F(Streams, AKilledClientHangsUpOnItsCommand)
{
    Running client = start({"run", "--name", "orphan", "--", "sh", "-c", "echo ready; sleep 100"});
    client.await("ready");
    client.signal(SIGKILL);
    ASSERT_TRUE(eventually([&] { return listed("orphan")["state"] == "stopped"; }));
    EXPECT_EQ(listed("orphan")["exit_code"], 128 + SIGHUP);
}

TEST_F(Streams, TheCallersFolderAndUmaskComeAlong)
{
    project.write("sub/file", "x");
    commitAll();
    EXPECT_EQ(outside("cd sub; umask 027; paddock run -- sh -c 'pwd; umask; ls ..'").out,
              project.path("sub") + "\n0027\nsub\n");
}

using Terminal = CliTest;

TEST_F(Terminal, HasTheRightSizeFromTheStartAndFollowsAResize)
{
    Running shell = start({"run", "--", "sh", "-c",
                           "trap 'stty size; exit' WINCH; tty; stty size; while :; do sleep 0.05; done"},
                          Running::Streams::Terminal);
    shell.await("/dev/pts/0");
    shell.await("24 80");
    shell.resize(31, 101);
    shell.await("31 101");
    EXPECT_EQ(shell.finish().status, 0);
}

TEST_F(Terminal, JobControlWorksInside)
{
    Running shell = start({"run", "--", "bash", "--norc"}, Running::Streams::Terminal);
    shell.await("$ ");
    shell.type("sh -c 'echo started$((1+1)); exec sleep 100'\r");
    shell.await("started2");
    shell.type("\x1a");
    shell.await("Stopped");
    shell.type("kill %1; sh -c 'echo again$((1+1)); exec sleep 100'\r");
    shell.await("again2");
    shell.type("\x03");
    shell.await("$ ");
    shell.type("wait; exit 4\r");
    EXPECT_EQ(shell.finish().status, 4);
}

TEST_F(Terminal, CtrlZSuspendsTheWholeRunInTheUsersShell)
{
    Running shell({"/bin/bash", "--norc"}, environment, project.path(), Running::Streams::Terminal);
    shell.type("paddock run -- sh -c 'echo ready$((1+1)); read line; echo got $line'\r");
    shell.await("ready2");
    shell.type("\x1a");
    shell.await("Stopped");
    shell.type("echo back$((1+1)); fg\r");
    shell.await("back2");
    shell.type("more\n");
    shell.await("got more");
}

TEST_F(Terminal, CtrlCEndsTheLoopAroundTheRun)
{
    for (const std::string redirect : {"", "| cat"}) {
        Running loop(
            {"/bin/bash", "-c",
             "for i in 1 2; do paddock run -- sh -c 'echo ready; exec sleep 100' " + redirect + "; done"},
            environment, project.path(), Running::Streams::Terminal);
        loop.await("ready");
        loop.type("\x03");
        EXPECT_EQ(loop.finish().status, 128 + SIGINT) << redirect;
    }
}

TEST_F(Terminal, ACommandWithPipedInputCanStillReadKeys)
{
    Running pager({"/bin/bash", "-c",
                   "echo piped | paddock run -- bash -c 'read text; stty -icanon -F /dev/tty; echo $text; "
                   "read -n1 key </dev/tty; echo got $key'"},
                  environment, project.path(), Running::Streams::Terminal);
    pager.await("piped");
    pager.type("q");
    pager.await("got q");
}

TEST_F(Terminal, AttachRestoresTheScreenAndDetachLeavesItRunning)
{
    succeed({"run", "--detach", "--name", "kept", "--", "sh", "-c",
             "echo earlier; read line; echo got $line; read line"});
    Running first = start({"attach", "kept"}, Running::Streams::Terminal);
    first.await("earlier");
    first.type("one\r");
    first.await("got one");
    first.type("\x1c");
    EXPECT_EQ(first.finish().status, 0);
    EXPECT_EQ(listed("kept")["state"], "running");

    Running second = start({"attach", "kept"}, Running::Streams::Terminal);
    second.await("got one");
    second.type("\r");
    EXPECT_THAT(second.finish().out, HasSubstr("ended with status 0"));
}

TEST_F(Terminal, TheDaemonAnswersQueriesAndTheClipboardIsOutOfReach)
{
    const std::string script =
        R"(stty -echo; printf '\033[5;9H\033]52;c;aGk=\a\033[6n'; read -rd R at; echo "at ${at:2}")";
    const Outcome outcome = start({"run", "--", "bash", "-c", script}, Running::Streams::Terminal).finish();
    EXPECT_THAT(outcome.out, HasSubstr("at 5;9"));
    EXPECT_THAT(outcome.out, testing::Not(testing::AnyOf(HasSubstr("]52"), HasSubstr("[6n"))));
}

class Refusals : public CliTest {
protected:
    void expectRefused(const Outcome& outcome, int status, const std::string& cause)
    {
        EXPECT_EQ(outcome.status, status) << outcome;
        EXPECT_THAT(outcome.err, HasSubstr(cause));
        EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome;
        EXPECT_EQ(outcome.out, "");
        EXPECT_EQ(json({"ls", "--json"}), Json::array());
    }
};

TEST_F(Refusals, AMissingCommandLeavesNothingBehind)
{
    project.write("marker", "x");
    expectRefused(paddock({"run", "--name", "n", "--", "no-such-command"}), 127,
                  "\"no-such-command\" was not found");
    EXPECT_EQ(outside("cd $PADDOCK_HOME/state; find . -name marker -o -name home").out, "");

    // Once there is a lasting home, only the sandbox can tell.
    ASSERT_EQ(inside("true").status, 0);
    expectRefused(paddock({"run", "--name", "n", "--", "no-such-command"}), 127,
                  "\"no-such-command\" was not found");
    expectRefused(paddock({"run", "--name", "n", "--", "./marker"}), 126, "Permission denied");
    EXPECT_EQ(paddock({"events", "n"}).status, 1);
    EXPECT_TRUE(
        eventually([&] { return outside("cd $PADDOCK_HOME/state; find . -name upper").out.empty(); }));
}

TEST_F(Refusals, TheHomeTheRootAndAMissingFolderAreNoProjects)
{
    expectRefused(outside("cd ~; paddock run -- true"), 125, "home");
    expectRefused(outside("cd /; paddock run -- true"), 125, "project");
    expectRefused(outside("mkdir gone; cd gone; rmdir ../gone; paddock run -- true"), 125,
                  "no longer exists");
    EXPECT_EQ(outside("mkdir ~/work; cd ~/work; paddock run -- true").status, 0);
}

TEST_F(Refusals, BadOptionsNameTheirCause)
{
    expectRefused(paddock({"run", "--name", "../x", "--", "true"}), 125, "cannot be a sandbox's name");
    expectRefused(paddock({"run", "--allow", "a b", "--", "true"}), 125, "--allow");
    expectRefused(paddock({"run", "--memory", "lots", "--", "true"}), 125, "--memory");
    expectRefused(paddock({"run", "--agent", "nobody"}), 125, "claude");
    expectRefused(paddock({"run", "--bogus"}), 125, "--bogus");
    expectRefused(paddock({"ls", "--bogus"}), 2, "--bogus");
    expectRefused(paddock({"exec", "nothing", "--", "true"}), 125, "no sandbox \"nothing\"");
    expectRefused(paddock({"diff", "nothing"}), 1, "no sandbox \"nothing\"");
    expectRefused(paddock({"approve", "nothing"}), 1, "no request");
}

TEST_F(Refusals, EveryCommandHasHelp)
{
    const std::string overview = succeed({"--help"});
    for (const std::string name :
         {"run", "exec", "ls", "attach", "stop", "rm", "events", "pending", "approve", "deny", "watch",
          "diff", "export", "daemon", "demo", "trust", "policy", "limits"}) {
        EXPECT_THAT(overview, HasSubstr("  " + name + " "));
        EXPECT_THAT(succeed({name, "--help"}), HasSubstr("Usage: paddock " + name));
    }
    EXPECT_FALSE(paddockHome.has("state"));
}

} // namespace paddock::test
