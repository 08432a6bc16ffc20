#include "core/base/text/words.h"
#include "tests/supervisor/survival/survival_test.h"

#include <csignal>

namespace paddock::test {
namespace {

/// The first argument of each `/bin/true`.
std::vector<int> marksAmong(const std::vector<Json>& execs)
{
    std::vector<int> marks;
    for (const Json& exec : execs)
        if (exec["argv"][0] == "/bin/true")
            marks.push_back(std::stoi(exec["argv"][1].get<std::string>()));
    return marks;
}

std::vector<int> marksUpTo(int last)
{
    std::vector<int> marks;
    for (int mark = 1; mark <= last; ++mark)
        marks.push_back(mark);
    return marks;
}

TEST_P(Succession, TheRecordHasEverythingOnceAndNoSecret)
{
    setPolicy("[env]\npass = ['REAL_TOKEN']\n");
    launch(R"(await end & for ((n = 1; ; ++n)); do
            /bin/true $n $REAL_TOKEN; echo -n "<$n ${REAL_TOKEN:0:20}"; sleep 0.001; echo "${REAL_TOKEN:20}>"
            ((n % 50)) || tell $n; kill -0 $! 2>/dev/null || break
        done; echo $n > count)");
    for (int round = 1; round <= 5; ++round) {
        ASSERT_TRUE(heard(std::to_string(100 * round - 50)));
        replaceDaemon();
        ASSERT_TRUE(heard(std::to_string(100 * round)));
        succeed({"daemon", "start"});
    }
    release("end");
    ASSERT_EQ(ended()["exit_code"], 0);

    const int count = std::stoi(written("count"));
    EXPECT_EQ(marksAmong(events("box", "exec")), marksUpTo(count));
    succeed({"audit", "box", "--verify"});
    std::string shown;
    for (const auto& line : text::split(succeed({"audit", "box", "--export", "asciicast"}), '\n'))
        if (const Json frame = must(text::decodeJson(line)); frame.is_array() && frame[1] == "o")
            shown += frame[2];
    std::string expected;
    for (const int mark : marksUpTo(count))
        expected += '<' + std::to_string(mark) + " [secret:REAL_TOKEN]>\r\n";
    EXPECT_EQ(shown, expected);
    EXPECT_EQ(outside("grep -rlsF $REAL_TOKEN $PADDOCK_HOME").out, "");
}

TEST_F(Survival, WhatAReplyHasConfirmedOutlastsTheDaemon)
{
    launch("sleep 1000");
    const auto confirm = [&](const char* method, const Json& params) {
        auto api = connectApi();
        const pid_t daemon = daemonPid();
        must(api.call(method, params));
        killProcess(daemon);
    };
    confirm("sandbox.suspend", {{"sandbox", "box"}});
    EXPECT_THAT(events("box", "suspend"), SizeIs(1));
    confirm("sandbox.resume", {{"sandbox", "box"}});
    EXPECT_THAT(events("box", "resume"), SizeIs(1));

    const TempFolder other;
    const auto projects = [&] { return must(connectApi().call("state.subscribe", {}))["projects"].dump(); };
    confirm("project.open", {{"context", {{"cwd", other.path()}, {"env", environment}}}});
    EXPECT_THAT(projects(), HasSubstr(other.path()));
    confirm("project.forget", {{"path", other.path()}});
    EXPECT_THAT(projects(), Not(HasSubstr(other.path())));
}

TEST_F(Survival, AnAdoptedRequestGetsTheEventThatWasNeverStored)
{
    launch("await go; curl -s other.example.test");
    Json request;
    {
        Running locker({"/usr/bin/python3", "-uc", R"(
import sqlite3, sys
database = sqlite3.connect(sys.argv[1], timeout=60)
database.execute("BEGIN IMMEDIATE")
print("locked")
input())",
                        paddockHome.path("state/paddock.db")},
                       environment, "/");
        locker.await("locked");
        release("go");
        request = awaitRequest();
        // The note is left in the turn of the main loop after the request came.
        succeed({"daemon", "status"});
        killDaemon();
    }
    EXPECT_EQ(awaitRequest()["id"], request["id"]);
    ASSERT_THAT(events("box", "request"), SizeIs(1));
    EXPECT_EQ(events("box", "request")[0]["request"], request["id"]);
}

TEST_F(Survival, AnEventThatReachesTheDaemonLateHasTheTimeAtWhichItHappened)
{
    launch("await go; tee file <<< text; tell written; sleep 1000");
    const pid_t daemon = daemonPid();
    ::kill(daemon, SIGSTOP);
    release("go");
    const bool wasWritten = heard("written");
    ::kill(daemon, SIGCONT);
    ASSERT_TRUE(wasWritten);
    ASSERT_TRUE(eventually([&] { return Json(events("box", "exec")).dump().contains(R"(["tee","file"])"); }));
    EXPECT_THAT(succeed({"origin", "box", "file"}), HasSubstr("`tee file`"));
}

TEST_F(Survival, AFullSpoolOfEventsPausesAndLosesNothing)
{
    launch(R"(await go; filler=$(printf %02000d 0)
        for n in {1..800}; do /bin/true $n $filler $filler $filler $filler; echo $n > progress; done)");
    killDaemon();
    release("go");
    std::string progress;
    const auto standsStill = [&] {
        progress = written("progress");
        return !progress.empty() && !eventually([&] { return written("progress") != progress; }, 2000);
    };
    ASSERT_TRUE(eventually(standsStill, 90000));
    EXPECT_LT(std::stoi(progress), 800);

    succeed({"events", "box", "--follow"});
    EXPECT_EQ(ended()["exit_code"], 0);
    EXPECT_EQ(marksAmong(events("box", "exec")), marksUpTo(800));
    succeed({"audit", "box", "--verify"});
}

TEST_F(Survival, ASandboxThatEndsWithoutADaemonIsRecordedWithItsStatus)
{
    launch("await go; /bin/true 1; echo work > file; echo last words; exit 42");
    killDaemon();
    release("go");
    ASSERT_TRUE(eventually([] { return !testing::PrintToString(ownProcesses()).contains("init"); }));

    const Json entry = ended();
    EXPECT_EQ(entry["state"], "stopped");
    EXPECT_EQ(entry["exit_code"], 42);
    EXPECT_THAT(marksAmong(events("box", "exec")), ElementsAre(1));
    EXPECT_THAT(events("box", "stop"), SizeIs(1));
    EXPECT_THAT(succeed({"audit", "box", "--export", "asciicast"}), HasSubstr("last words"));
    EXPECT_THAT(succeed({"diff", "box"}), HasSubstr("+work"));
}

} // namespace
} // namespace paddock::test
