#include "tests/setup/agents/stand_in.h"

namespace paddock::test {
namespace {

class Profiles : public StandInTest {
protected:
    Profiles()
    {
        install("mine");
        writeProfile("mine", R"(name = "My agent"
            command = ["mine"]
            flags = ["--trust"]
            subcommands = ["login"]
            yields = { "--trust" = ["--careful"] }
            hosts = ["api.example.test"]
            quiet_hosts = ["other.example.test"]
            env = { MOOD = "calm" }
            keys = [{ env = "MINE_API_KEY", hosts = ["docs.example.test"] }]
            reports = { conversation = ["id"], tool = ["tool"], detail = ["input/command"] }
            [run]
            start = ["chat", "{flags}"]
            resume = ["--resume={conversation}"]
            task = ["--task", "{task}"]
            resume_task = ["--resume={conversation}", "--task", "{task}"])");
    }

    std::string mine(Words words, const Words& options = {"--rm"}) const
    {
        words.insert(words.begin(), {"run", "--agent", "mine", "--"});
        words.insert(words.begin() + 1, options.begin(), options.end());
        return succeed(words);
    }
};

TEST_F(Profiles, AreListedWithWhatIsInstalled)
{
    install("codex");
    environment["OPENAI_API_KEY"] = "made-up";
    std::map<std::string, Json> agents;
    for (const Json& agent : json({"agents", "--json"}))
        agents[agent["id"]] = agent;
    for (const char* id : {"aider", "claude", "codex", "copilot", "gemini", "opencode"}) {
        EXPECT_FALSE(agents[id]["install"].empty()) << id;
        EXPECT_EQ(agents[id]["tasks"], true) << id;
        EXPECT_EQ(succeed({"run", "--rm", "--agent", id, "--", "echo", "started"}), "started\n") << id;
    }
    EXPECT_EQ(agents["codex"]["program"], home.path("bin/codex"));
    EXPECT_EQ(agents["codex"]["keys"][0]["set"], true);
    EXPECT_EQ(agents["mine"]["name"], "My agent");
    EXPECT_EQ(agents["shell"]["installed"], true);
    EXPECT_THAT(succeed({"agents"}), AllOf(HasSubstr("OPENAI_API_KEY"), Not(HasSubstr("made-up"))));
}

TEST_F(Profiles, GiveTheWordsAfterTheDashesToTheAgentUnlessTheyAreAnotherProgram)
{
    EXPECT_EQ(mine({}), "<chat><--trust>");
    EXPECT_EQ(mine({"--model", "big"}), "<chat><--trust><--model><big>");
    EXPECT_EQ(mine({"mine", "-v"}), "<chat><--trust><-v>");
    EXPECT_EQ(mine({"fix src/a.c"}), "<chat><--trust><fix src/a.c>");
    EXPECT_EQ(mine({"--careful=yes"}), "<chat><--careful=yes>");
    EXPECT_EQ(mine({"login"}), "<--trust><login>");
    EXPECT_EQ(mine({"sh", "-c", "echo $MOOD"}), "calm\n");
}

TEST_F(Profiles, RunATaskWithNoInput)
{
    install("mine", "printf '<%s>' \"$@\"; cat");
    EXPECT_EQ(mine({"-v"}, {"--name", "box", "--task=-x {task} $(id)"}),
              "<--trust><-v><--task><-x {task} $(id)>");
    EXPECT_EQ(paddock({"exec", "box", "--task", "-"}, "from a pipe").out, "<--trust><--task><from a pipe>");
    // A client of the API need not close the input.
    auto api = connectApi();
    must(api.call("sandbox.create", {{"context", {{"cwd", project.path()}, {"env", environment}}},
                                     {"name", "called"},
                                     {"agent", "mine"},
                                     {"task", "go"}}));
    EXPECT_TRUE(eventually([&] { return listed("called")["exit_code"] == 0; }));

    EXPECT_THAT(paddock({"run", "--task", "go"}).err, HasSubstr("needs an agent"));
    EXPECT_THAT(paddock({"run", "--agent", "mine", "--task", " "}).err, HasSubstr("is empty"));
    EXPECT_THAT(paddock({"run", "--agent", "mine", "--task", "go", "--", "true"}).err,
                HasSubstr("one or the other"));
    EXPECT_THAT(paddock({"run", "--agent", "mine", "--task", "-"}, std::string(100'001, 'x')).err,
                HasSubstr("100,000"));
}

TEST_F(Profiles, ResumeTheSandboxsOwnConversation)
{
    install("mine",
            R"(printf '<%s>' "$@"; echo "{\"id\": \"of-$PADDOCK_SANDBOX\"}" | paddock-ask report working)");
    mine({"--model", "big", "fix the bug"}, {"--name", "one"});
    mine({}, {"--name", "two"});
    succeed({"daemon", "stop"});
    EXPECT_EQ(succeed({"start", "one"}), "<--trust><--model><big><--resume=of-one>");
    EXPECT_EQ(succeed({"start", "two"}), "<--trust><--resume=of-two>");
    EXPECT_EQ(succeed({"exec", "two", "--task", "more"}), "<--trust><--resume=of-two><--task><more>");
    EXPECT_EQ(succeed({"start", "one", "--new-conversation"}), "<chat><--trust><--model><big><fix the bug>");
}

TEST_F(Profiles, TurnHooksIntoEventsAndWaitingForInput)
{
    environment["MY_TOKEN"] = "a-secret-value";
    install("mine", R"(echo '{"id": "--evil"}' | paddock-ask report working
        echo '{"tool": "Bash", "input": {"command": "echo a-secret-value", "cut": "sho' | paddock-ask report tool
        echo nonsense | paddock-ask report waiting; echo '{}' | paddock-ask report unknown; exec sleep 600)");
    mine({}, {"--name", "box", "--detach"});
    ASSERT_TRUE(eventually([&] { return events("box", "agent").size() == 2; }));
    EXPECT_EQ(listed("box")["waiting_for_input"], true);
    EXPECT_EQ(listed("box")["conversation"], nullptr);
    const auto reported = events("box", "agent");
    EXPECT_EQ(reported[0]["detail"], "echo [secret:MY_TOKEN]");
    EXPECT_EQ(reported[0]["self_reported"], true);
    EXPECT_EQ(reported[1]["activity"], "waiting");
    succeed({"exec", "box", "--", "sh", "-c", "echo {} | paddock-ask report working"});
    EXPECT_TRUE(eventually([&] { return listed("box")["waiting_for_input"] == false; }));
}

TEST_F(Profiles, BringHostsAndAKeyOnlyIfTheUserHasOne)
{
    const auto verdicts = [&](const std::string& name) {
        mine({"sh", "-c", "for h in api other docs; do curl -s $h.example.test:443; done; true"},
             {"--name", name, "--hold", "1ms"});
        Words asked;
        for (const Json& request : events(name, "request"))
            asked.push_back(request["target"]);
        return asked;
    };
    const Words print{"sh", "-c", "echo ${MINE_API_KEY-none}"};
    EXPECT_EQ(verdicts("without"), Words{"docs.example.test:443"});
    EXPECT_EQ(mine(print), "none\n");
    environment["MINE_API_KEY"] = "the-real-value";
    EXPECT_EQ(verdicts("with"), Words{});
    EXPECT_THAT(mine(print), AllOf(Not("none\n"), Not(HasSubstr("the-real-value"))));
    paddockHome.write("config/paddock.toml", "env.pass = ['MINE_API_KEY']\n");
    EXPECT_EQ(mine(print), "the-real-value\n");
}

TEST_F(Profiles, CanExtendOneThatIsShipped)
{
    install("gemini");
    writeProfile("gemini", "\xef\xbb\xbf"
                           "extends = 'gemini'\r\nflags = ['--mine']\r\n");
    EXPECT_EQ(succeed({"run", "--rm", "--agent", "gemini", "--task", "go"}), "<--mine><--prompt=go>");
}

TEST_F(Profiles, NameTheLineAndTheFixOfAFault)
{
    const std::string good = "command = ['mine']\n";
    for (const auto& [toml, message] : std::vector<std::pair<std::string, std::string>>{
             {"", ":1: a profile needs its program"},
             {"command = 'mine'", ":1: command must be a list"},
             {good + "host = []", ":2: there is no key \"host\" here; did you mean \"hosts\""},
             {good + "hosts = ['*']", ":2: "},
             {good + "presets = ['nmp']", ":2: "},
             {good + "extends = 'nobody'", ":2: Paddock ships no profile"},
             {good + "version = 2", ":2: this Paddock reads"},
             {good + "run.task = ['-p']", ":2: task needs {task}"},
             {good + "[[keys]]\nenv = 'A'", ":2: this table needs \"hosts\""},
             {good + "[[settings]]\npath = '~/../a.json'", ":3: \"~/../a.json\" must be a relative path"},
             {good + "[[settings]]\npath = '~/a.json'\nset = '{'", ":4: set: it is not a valid JSON"},
             {good + "name = ", ":2: this is not valid TOML"}}) {
        writeProfile("broken", toml);
        const Outcome outcome = paddock({"run", "--agent", "broken"});
        EXPECT_EQ(outcome.status, 125);
        EXPECT_THAT(outcome.err, HasSubstr("broken.toml" + message));
    }
    const Outcome list = paddock({"agents"});
    EXPECT_THAT(list.out, HasSubstr("My agent"));
    EXPECT_THAT(list.err, HasSubstr("broken.toml:2"));
}

} // namespace
} // namespace paddock::test
