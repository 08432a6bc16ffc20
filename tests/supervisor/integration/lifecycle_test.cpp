#include "core/base/text/words.h"
#include "tests/support/cli/cli_test.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/record/database/database.h"

#include <csignal>

namespace paddock::test {

using testing::HasSubstr;
using Lifecycle = CliTest;

TEST_F(Lifecycle, ASandboxStaysUnlessItIsUnnamedAndUnchangedOrThrownAway)
{
    EXPECT_EQ(inside("true", {}).status, 0);
    EXPECT_EQ(inside("touch new", {"--rm", "--name", "thrown"}).status, 0);
    EXPECT_EQ(json({"ls", "--json"}), Json::array());

    EXPECT_THAT(inside("touch new", {}).err, HasSubstr("1 changed file"));
    EXPECT_EQ(inside("true", {"--name", "named"}).status, 0);
    EXPECT_EQ(json({"ls", "--json"}).size(), 2U);
    EXPECT_THAT(inside("true", {"--name", "named"}).err, HasSubstr("already a sandbox"));
    EXPECT_EQ(describeTree(project.path()), "");
}

TEST_F(Lifecycle, ExecStartsAStoppedSandboxWithItsWorkspace)
{
    EXPECT_EQ(succeed({"run", "--detach", "--name", "box"}), "box\n");
    succeed({"exec", "box", "--", "sh", "-c", "echo kept > file; sleep 1000 &"});
    EXPECT_EQ(paddock({"exec", "box", "--", "pgrep", "sleep"}).status, 0);
    succeed({"stop", "box"});
    EXPECT_EQ(listed("box")["state"], "stopped");
    EXPECT_EQ(outside("pgrep sleep").status, 1);
    EXPECT_EQ(paddock({"exec", "box", "--", "no-such-command"}).status, 127);
    EXPECT_EQ(listed("box")["state"], "stopped");
    EXPECT_EQ(succeed({"exec", "box", "--", "cat", "file"}), "kept\n");
    EXPECT_EQ(listed("box")["state"], "running");
}

TEST_F(Lifecycle, ExecGivesAStructuredResult)
{
    succeed({"run", "--detach", "--name", "box", "--no-ask"});
    const auto result = [&](const Words& command, const Words& options = {}) {
        Words arguments{"exec", "box", "--json"};
        for (const Words& part : {options, {"--"}, command})
            arguments.insert(arguments.end(), part.begin(), part.end());
        const Outcome outcome = paddock(arguments);
        Json answer = must(text::decodeJson(outcome.out));
        EXPECT_EQ(answer["exit_code"], outcome.status);
        return answer;
    };
    const Json plain = result({"sh", "-c", "echo out; echo err >&2; exit 5"});
    EXPECT_EQ(
        Json({plain["exit_code"], plain["stdout"], plain["stderr"], plain["truncated"], plain["error"]}),
        Json({5, "out\n", "err\n", false, nullptr}));
    EXPECT_EQ(result({"head", "-c", "3000000", "/dev/zero"})["truncated"], true);
    EXPECT_EQ(result({"no-such-command"})["error"]["type"], "not-found");
    EXPECT_EQ(result({"sh", "-c", "kill -9 $$"})["error"]["type"], "signal");
    EXPECT_EQ(result({"curl", "-s", "http://docs.example.test"})["denials"][0]["target"],
              "docs.example.test:80");

    const Json late = result({"sh", "-c", "setsid sleep 1000 & sleep 1000"}, {"--timeout", "200ms"});
    EXPECT_EQ(late["exit_code"], 124);
    EXPECT_EQ(late["error"]["type"], "timeout");
    EXPECT_EQ(result({"pgrep", "sleep"})["exit_code"], 1);
}

TEST_F(Lifecycle, StopEndsEvenWhatIgnoresSignals)
{
    Running stubborn =
        start({"run", "--name", "box", "--", "sh", "-c", "trap '' TERM HUP; echo ready; sleep 1000"});
    stubborn.await("ready");
    succeed({"stop", "box"});
    EXPECT_EQ(outside("pgrep sleep").status, 1);
    const Outcome outcome = stubborn.finish();
    EXPECT_EQ(outcome.status, 128 + SIGKILL);
    EXPECT_THAT(outcome.err, HasSubstr("was stopped"));
    EXPECT_EQ(events("box").back()["reason"], "stopped");
}

TEST_F(Lifecycle, AStopDuringAFolderRenameLeavesNothingHalfMoved)
{
    for (int number = 0; number < 400; ++number)
        project.write("old/" + std::to_string(number), std::to_string(number));
    succeed({"run", "--detach", "--name", "box"});
    Running mover =
        start({"exec", "box", "--", "perl", "-e", R"($| = 1; print "moving"; rename "old", "new")"});
    mover.await("moving");
    succeed({"stop", "box"});
    EXPECT_THAT(succeed({"exec", "box", "--", "sh", "-c", "ls -A; ls * | wc -l"}),
                testing::AnyOf("old\n400\n", "new\n400\n"));
}

TEST_F(Lifecycle, ARefusedRemovalLeavesTheSandboxRunning)
{
    succeed({"run", "--detach", "--name", "box"});
    succeed({"exec", "box", "--", "touch", "work"});
    EXPECT_EQ(paddock({"rm", "box"}).status, 3);
    EXPECT_EQ(listed("box")["state"], "running");
    succeed({"export", "box"});
    succeed({"rm", "box"});
    EXPECT_TRUE(listed("box").is_null());
}

TEST_F(Lifecycle, AfterACrashOfTheMachineTheWorkIsThere)
{
    succeed({"run", "--detach", "--name", "box", "--", "sleep", "1000"});
    succeed({"exec", "box", "--", "sh", "-c", "echo work > file"});
    crashMachine();
    EXPECT_TRUE(eventually([&] { return outside("pgrep 'sleep|paddock'").status == 1; }));
    EXPECT_EQ(paddock({"daemon", "status"}).status, 1);

    EXPECT_EQ(listed("box")["state"], "interrupted");
    EXPECT_EQ(events("box").back()["reason"], "interrupted");
    EXPECT_THAT(succeed({"diff", "box"}), HasSubstr("+work"));
    EXPECT_EQ(succeed({"exec", "box", "--", "cat", "file"}), "work\n");
}

TEST_F(Lifecycle, AKilledHelperTakesItsSandboxAlong)
{
    Running agent = start({"run", "--name", "box", "--", "sh", "-c", "echo ready; sleep 1000"});
    agent.await("ready");
    ASSERT_EQ(::kill(std::stoi(outside("pgrep -xo paddock-helper").out), SIGKILL), 0);
    EXPECT_THAT(agent.finish().err, HasSubstr("ended unexpectedly"));
    EXPECT_TRUE(eventually([&] { return outside("pgrep sleep").status == 1; }));
    EXPECT_EQ(listed("box")["state"], "interrupted");
}

TEST_F(Lifecycle, ManyClientsAtOnceShareOneDaemon)
{
    EXPECT_EQ(
        outside("for i in $(seq 8); do paddock run -- echo hi & done | uniq -c; pgrep -cx paddockd -r RS")
            .out,
        "      8 hi\n1\n");
}

TEST_F(Lifecycle, StateFollowsTheXdgFoldersWithoutPaddockHome)
{
    environment.erase("PADDOCK_HOME");
    EXPECT_EQ(outside("mkdir ~/p; cd ~/p; paddock run -- ls -A ~/.local/state").status, 2);
    EXPECT_TRUE(home.has(".local/state/paddock/paddock.db"));
}

using Record = CliTest;

TEST_F(Record, HoldsEveryProgramOnceWithItsParentAndStatus)
{
    environment["PATH"] = "/nowhere:/usr/local/sbin:/sbin:" + environment["PATH"];
    ASSERT_EQ(inside("for i in $(seq 300); do env true $i; done; (/bin/false; :); exit 0", {"--name", "box"})
                  .status,
              0);
    const auto all = events("box");
    std::map<std::string, int> counts;
    std::map<int, Json> started;
    for (std::size_t at = 0; at < all.size(); ++at) {
        const Json& event = all[at];
        ASSERT_EQ(event["seq"], at + 1);
        ++counts[event["kind"] == "exec" ? event["argv"][0] : event["kind"]];
        if (event["kind"] == "exec")
            started[event["pid"]] = event;
        if (event["kind"] == "exec" && event["argv"][0] != "bash") {
            EXPECT_EQ(started[event["ppid"]]["argv"][0], "bash") << event;
        }
        if (event["kind"] == "exit") {
            EXPECT_EQ(event["program"], sys::baseName(started[event["pid"]]["argv"][0].get<std::string>()));
        }
        if (event["kind"] == "exit" && event.contains("exit_code")) {
            EXPECT_EQ(event["exit_code"], started[event["pid"]]["argv"][0] == "/bin/false" ? 1 : 0) << event;
        }
    }
    EXPECT_EQ(counts, (std::map<std::string, int>{{"start", 1},
                                                  {"bash", 1},
                                                  {"seq", 1},
                                                  {"env", 300},
                                                  {"true", 300},
                                                  {"/bin/false", 1},
                                                  {"exit", 303},
                                                  {"stop", 1}}));
}

TEST_F(Record, CanBeFollowedLive)
{
    succeed({"run", "--detach", "--name", "box"});
    Running follower = start({"events", "box", "--follow"});
    follower.await("\"start\"");
    succeed({"exec", "box", "--", "echo", "\x1b[2Jlive"});
    follower.await("\\u001b[2Jlive");
    succeed({"stop", "box"});
    EXPECT_EQ(follower.finish().out, succeed({"events", "box"}));
}

TEST_F(Record, IsHashChainedUnderASchemaVersion)
{
    ASSERT_EQ(inside("/bin/true", {"--name", "box"}).status, 0);
    succeed({"daemon", "stop"});
    auto database = must(database::Database::open(paddockHome.path("state/paddock.db")));
    std::string previous;
    int rows = 0;
    must(database.run(
        "SELECT sandbox, body, hash FROM events ORDER BY seq", {}, [&](const database::Row& row) {
            EXPECT_EQ(row.text(2), digest::sha256((rows++ == 0 ? row.text(0) : previous) + row.text(1)));
            previous = row.text(2);
        }));
    EXPECT_GE(rows, 4);

    must(database.runScript("PRAGMA user_version = 999"));
    EXPECT_THAT(paddock({"ls"}).err, HasSubstr("written by a later Paddock"));
    must(database.runScript("PRAGMA user_version = 2"));
    EXPECT_THAT(paddock({"ls"}).err, HasSubstr("before Paddock's first release"));
    must(database.runScript(
        "DROP TABLE positions; DROP TABLE used_names; DROP TABLE attempts; PRAGMA user_version = 3"));
    const auto stem = sys::baseName(project.path());
    must(database.run("INSERT INTO sandboxes VALUES ('gone', ?, '/', 1, ?, '{}')",
                      {stem + "-17", text::nowMs()}));
    EXPECT_EQ(listed("box")["state"], "stopped");
    succeed({"run", "--detach"});
    EXPECT_EQ(listed(stem + "-18")["state"], "running");
}

TEST_F(Record, NeverHoldsTheCallersSecrets)
{
    environment["MY_API_TOKEN"] = "made-up-value-12345";
    EXPECT_EQ(outside("paddock run --name box -- echo key=$MY_API_TOKEN").out, "key=made-up-value-12345\n");
    EXPECT_EQ(events("box", "exec")[0]["argv"][1], "key=[secret:MY_API_TOKEN]");
    succeed({"daemon", "stop"});
    EXPECT_EQ(outside("grep -rl $MY_API_TOKEN $PADDOCK_HOME").out, "");

    EXPECT_EQ(succeed({"start", "box"}), "key=made-up-value-12345\n");
    environment.erase("MY_API_TOKEN");
    EXPECT_THAT(paddock({"start", "box"}).err, HasSubstr("MY_API_TOKEN"));
}

} // namespace paddock::test
