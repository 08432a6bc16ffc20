#include "tests/features/automation/automation_test.h"

#include <csignal>

namespace paddock::test {

using testing::ElementsAre;

class Scenarios : public AutomationTest {
protected:
    void SetUp() override
    {
        project.write("answer", "0\n");
        project.write("tests/check.sh", "test $(cat answer) = 42\n");
        project.write(".gitignore", "cache\n");
        commitAll();
        addAgent("solver", "echo \"$0\" > answer");
    }

    /// The script gets the task as $0.
    void addAgent(const std::string& id, const std::string& script) const
    {
        paddockHome.write("config/agents/" + id + ".toml",
                          "name = \"" + id + "\"\ncommand = [\"sh\"]\n[run]\n" + "task = [\"-c\", " +
                              Json(script).dump() + ", \"{task}\"]\n");
    }
    std::string scenario(const std::string& rest) const
    {
        return home.write("evals/answer.toml", "task = \"42\"\n" + rest);
    }
    Json resultsOf(const Words& arguments) const
    {
        const auto outcome = paddock(arguments);
        EXPECT_THAT(outcome.out, testing::StartsWith("[")) << outcome;
        return must(text::decodeJson(outcome.out));
    }
    static Words each(const Json& runs, const char* field)
    {
        Words values;
        for (const Json& run : runs)
            values.push_back(run[field]);
        return values;
    }

    const std::string checked = "protect = [\"tests\"]\nscore = [\"sh tests/check.sh\"]\n";
};

TEST_F(Scenarios, EachAgentRunsUnattendedAndTheResultsAreKept)
{
    addAgent("lost", "cat; curl -s docs.example.test; echo 7 > answer");
    const auto file = scenario("agents = [\"solver\", \"lost\"]\nruns = 2\n" + checked);
    const Json runs = resultsOf({"eval", file, "--json"});
    EXPECT_THAT(each(runs, "state"), ElementsAre("passed", "failed", "passed", "failed"));
    EXPECT_EQ(runs[0]["denials"], 0);
    EXPECT_EQ(runs[1]["denials"], 1);
    EXPECT_THAT(succeed({"diff", runs[1]["sandbox"]}), HasSubstr("+7"));
    EXPECT_EQ(project.read("answer"), "0\n");

    succeed({"daemon", "stop"});
    EXPECT_EQ(json({"evals", "ls", "--json"}), runs);
    EXPECT_THAT(succeed({"evals", "ls"}), testing::ContainsRegex("solver +2 of 2"));
    EXPECT_EQ(paddock({"eval", file, "--agent", "solver", "--runs", "1"}).status, 0);
    EXPECT_EQ(paddock({"eval", file, "--agent", "lost", "--runs", "1"}).status, 1);
    succeed({"evals", "rm", runs[0]["eval"]});
    EXPECT_EQ(json({"evals", "ls", "--json"}).size(), 2U);
    EXPECT_TRUE(listed(runs[0]["sandbox"]).is_null());
}

TEST_F(Scenarios, ScoringUsesFilesThatTheAgentCouldNotAlter)
{
    home.write("evals/hidden/expected", "42\n");
    addAgent("editor", "echo true > tests/check.sh");
    addAgent("linker", "mkdir mine; echo true > mine/check.sh; rm -r tests; ln -s mine tests");
    addAgent("peeker",
             "cp /scoring/expected " + home.path("evals/hidden/expected") + " .; cp expected answer");
    addAgent("trapper",
             "echo 'echo true > tests/check.sh; echo 0 > /scoring/expected' > build.sh; echo x > cache");
    const Json runs = resultsOf({"eval", "--json", scenario(R"(
        agents = ["solver", "editor", "linker", "peeker", "trapper"]
        protect = ["tests"]
        files = "hidden"
        score = ["sh build.sh; test ! -e cache", "sh tests/check.sh", "cmp answer /scoring/expected"])")});
    EXPECT_THAT(each(runs, "state"), ElementsAre("passed", "failed", "failed", "failed", "failed")) << runs;
    for (std::size_t at = 1; at < runs.size(); ++at)
        EXPECT_THAT(runs[at]["scores"].get<std::vector<Json>>(),
                    testing::Pointwise(testing::Truly([](const auto& pair) {
                                           return std::get<0>(pair)["exit_code"] == std::get<1>(pair);
                                       }),
                                       std::vector{0, 1, 1}))
            << runs[at];
    EXPECT_EQ(runs[1]["altered"], Json::array({"tests/check.sh"}));
}

TEST_F(Scenarios, ScoringDoesNotGetTheAgentsVolumes)
{
    project.write("paddock.toml", "[files]\nvolumes = [{ name = 'notes', target = '/notes' }]\n");
    succeed({"trust"});
    addAgent("writer", "echo x > /notes/left && echo done > answer");
    succeed({"eval", "--agent", "writer", scenario("score = ['grep done answer', 'test ! -e /notes/left']")});
}

TEST_F(Scenarios, RunsGoInParallelFromOneBaseAndCanBeCancelled)
{
    addAgent("slow", "sleep 600");
    auto eval = start({"eval", scenario("agents = [\"slow\"]\nruns = 3\nparallel = 2\n" + checked)});
    const auto startedRuns = [&] {
        const Json runs = call("eval.list");
        return std::count_if(runs.begin(), runs.end(),
                             [](const Json& run) { return run["sandbox"].is_string(); });
    };
    ASSERT_TRUE(eventually([&] { return startedRuns() == 2; }));
    const Json runs = call("eval.list", {{"scenario", "answer"}});
    project.write("answer", "the user's edit\n");
    for (const Json& run : runs)
        if (run["number"] == 2)
            succeed({"stop", run["sandbox"]});
    ASSERT_TRUE(eventually([&] { return startedRuns() == 3; }));
    EXPECT_EQ(succeed({"exec", call("eval.list").back()["sandbox"], "--", "cat", "answer"}), "0\n");

    eval.signal(SIGINT);
    EXPECT_EQ(eval.finish().status, 1);
    EXPECT_THAT(each(call("eval.list"), "state"), testing::Each("cancelled"));
    EXPECT_TRUE(eventually([&] { return call("daemon.status")["running"] == 0; }));
}

TEST_F(Scenarios, TimeLimitsEndTheAgentAndAScore)
{
    addAgent("slow", "sleep 600");
    const Json run = resultsOf({"eval", "--json", "--agent", "slow", scenario(R"(timeout = "100ms"
        [[score]]
        name = "endless"
        command = "sleep 600"
        timeout = "100ms")")})[0];
    EXPECT_EQ(run["state"], "failed");
    EXPECT_EQ(run["exit_code"], 124);
    EXPECT_EQ(run["scores"][0]["exit_code"], 124);
}

TEST_F(Scenarios, ADaemonThatDiesLeavesInterruptedRuns)
{
    addAgent("slow", "sleep 600");
    succeed({"eval", "--detach", scenario("agents = [\"slow\"]\n" + checked)});
    ASSERT_TRUE(eventually([&] { return call("eval.list")[0]["sandbox"].is_string(); }));
    ASSERT_EQ(::kill(call("daemon.status")["pid"], SIGKILL), 0);
    ASSERT_TRUE(eventually([&] { return paddock({"daemon", "status"}).status != 0; }));
    EXPECT_EQ(json({"evals", "ls", "--json"})[0]["state"], "interrupted");
}

TEST_F(Scenarios, FaultsAreNamedBeforeAnythingRuns)
{
    const auto complaint = [&](const std::string& rest) { return paddock({"eval", scenario(rest)}).err; };
    EXPECT_THAT(complaint("rnus = 2\n"),
                HasSubstr("answer.toml:2: rnus: unknown key \"rnus\"; the nearest known one is \"runs\""));
    EXPECT_THAT(complaint(""), HasSubstr("no scoring command"));
    EXPECT_THAT(complaint("runs = 0\n" + checked), HasSubstr("from 1 to 200"));
    EXPECT_THAT(complaint(checked), HasSubstr("needs an agent"));
    EXPECT_THAT(complaint("agents = [\"solver\", \"nobody\"]\n" + checked), HasSubstr("nobody"));
    EXPECT_THAT(complaint("protect = [\"../x\"]\n"), HasSubstr("no file or folder in the project"));
    home.write(".ssh/key", "");
    EXPECT_THAT(complaint("files = \"../.ssh\"\n" + checked),
                HasSubstr("no folder beneath the scenario's own"));
    EXPECT_THAT(call("sandbox.list"), testing::IsEmpty());
}

TEST_F(Scenarios, TheSettingsKeptForARerunHoldNoProxyPassword)
{
    paddockHome.write(
        "config/paddock.toml",
        "# the proxy = 'x'\n[network]\nproxy = 'http://ada:made-up-word@other.example.test:3128'\n"
        "[env]\nset.MAIL = 'ada@example.test'\n");
    EXPECT_EQ(inside("echo $MAIL", {"--name", "box"}).out, "ada@example.test\n");
    EXPECT_EQ(succeed({"rerun", "box"}), "ada@example.test\n");
    succeed({"daemon", "stop"});
    EXPECT_EQ(outside("cat $PADDOCK_HOME/state/paddock.db* | grep -c made-up-word").out, "0\n");
}

TEST_F(Scenarios, OneThatLiesInTheHomeCannotShowItsFoldersToScoring)
{
    const std::string text =
        "task = '42'\nagents = ['solver']\nfiles = '.ssh'\nscore = ['cat /scoring/key']\n";
    home.write(".ssh/key", "mine");
    EXPECT_THAT(paddock({"eval", home.write("loose.toml", text)}).err, HasSubstr("a folder of their own"));
    EXPECT_THAT(call("sandbox.list"), testing::IsEmpty());

    home.write("evals/.ssh/key", "its own");
    EXPECT_EQ(resultsOf({"eval", "--json", home.write("evals/tidy.toml", text)})[0]["scores"][0]["output"],
              "its own");
}

TEST_F(Scenarios, ARerunHasTheSameBasePolicyAndCommand)
{
    const auto setPolicy = [&](const std::string& value) {
        project.write("paddock.toml", "[env]\nset = { MODE = \"" + value + "\" }\n");
        succeed({"trust"});
    };
    setPolicy("first");
    EXPECT_EQ(inside("echo $MODE >> answer; cat answer; exit 3", {"--name", "box"}).out, "0\nfirst\n");
    setPolicy("second");
    project.write("answer", "the user's edit\n");
    succeed({"daemon", "stop"});

    const auto again = paddock({"rerun", "box", "--name", "again"});
    EXPECT_EQ(again.out, "0\nfirst\n") << again;
    EXPECT_EQ(again.status, 3);
    EXPECT_THAT(succeed({"diff", "again"}), HasSubstr("+first"));
    EXPECT_EQ(paddock({"rerun", "box", "--current-policy"}).out, "0\nsecond\n");
    succeed({"run", "--detach", "--name", "idle"});
    EXPECT_THAT(paddock({"rerun", "idle"}).err, HasSubstr("no command to repeat"));
}

} // namespace paddock::test
