#include "tests/support/cli/cli_test.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <csignal>

namespace paddock::test {
namespace {

#include "installed_agents.inc"

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

/// Agents start slowly on a loaded machine.
constexpr int patienceMs = 120'000;

struct Provider {
    std::string variable;
    std::string key;
    std::string instructions; ///< Where the user keeps their own.
};

Provider providerOf(const std::string& agent)
{
    const std::string tail = "MadeUp0Real1Key2That3Stays4Outside5";
    if (agent == "codex")
        return {"OPENAI_API_KEY", "sk-" + tail, ".codex/AGENTS.md"};
    if (agent == "gemini")
        return {"GEMINI_API_KEY", "AIza" + tail, ".gemini/GEMINI.md"};
    return {"ANTHROPIC_API_KEY", "sk-ant-api03-" + tail,
            agent == "claude" ? ".claude/CLAUDE.md" : ".config/opencode/AGENTS.md"};
}

/// One of the installed agents, and mocks of its model, a registry, a git server and a documentation site.
class RealAgent : public CliTest, public testing::WithParamInterface<std::string> {
protected:
    RealAgent()
    {
        m_web.write("mock_models.py", mockModels);
        m_server.emplace(Words{"/usr/bin/python3", m_web.write("mock_internet.py", mockInternet),
                               publicAddress, m_web.path(), "api.anthropic.com", "platform.claude.com",
                               "api.openai.com", "auth.openai.com", "chatgpt.com",
                               "generativelanguage.googleapis.com", "docs.example.test", "api.example.test",
                               "other.example.test"},
                         environment, "/");
        m_server->await("ready");
        paddockHome.write("config/paddock.toml", "network.ca_file = '" + m_web.path("ca.pem") + "'\n");
        environment["PATH"] = sys::parentPath(toolsPrefix) + "/agents/" + GetParam() + "/bin:" + toolsPrefix +
                              "/bin:" + environment["PATH"];
        environment[m_provider.variable] = m_provider.key;
        home.write(".npmrc", "registry=https://other.example.test/\naudit=false\nupdate-notifier=false\n");
        script("one", Json::array());
        script("two", Json::array());
        script("more", Json::array());
    }

    void script(const std::string& name, Json steps)
    {
        m_scripts[name] = std::move(steps);
        m_web.write("scripts.json", m_scripts.dump());
    }

    static Json shell(const std::string& command) { return {{"shell", command}}; }

    /// A project that needs a package from the registry, and whose remote has a branch that it lacks.
    void makeProject()
    {
        project.write("package.json", R"({"name": "app", "scripts": {"test": "node test.js"}})");
        project.write("package-lock.json", R"({"name": "app", "lockfileVersion": 3, "packages": {}})");
        project.write(".gitignore", "node_modules\n");
        commitAll();
        m_web.write("package/package.json", R"({"name": "answer", "version": "1.0.0"})");
        m_web.write("package/index.js", "module.exports = 42\n");
        m_web.write("other.example.test/answer",
                    R"({"name": "answer", "dist-tags": {"latest": "1.0.0"}, "versions":
            {"1.0.0": {"name": "answer", "version": "1.0.0", "dist": {"tarball": "https://other.example.test/a.tgz"}}}})");
        m_web.write("docs.example.test/guide", "the guide's words");
        const Outcome made =
            outside("set -e; git remote add origin https://api.example.test/app.git; cd " + m_web.path() +
                    "; tar czf other.example.test/a.tgz package; git clone -q --bare " + project.path() +
                    " api.example.test/app.git; cd api.example.test/app.git; git branch news; "
                    "git update-server-info");
        ASSERT_EQ(made.status, 0) << made;
    }

    /// What the mock was sent when it was asked for a model's answer.
    std::vector<Json> modelRequests() const
    {
        std::vector<Json> found;
        for (const auto& line :
             text::split(sys::readFile(m_web.path("requests.jsonl"), 256 << 20).value_or(""), '\n'))
            if (const auto request = text::decodeJson(line);
                request && request->value("body", "").contains("do-"))
                found.push_back(*request);
        return found;
    }

    std::string screen() const
    {
        const Json shown = must(connectApi().call("session.attach", {{"session", listed("box")["session"]}}));
        return *text::fromBase64(shown.value("screen", ""));
    }

    testing::AssertionResult becomes(const std::string& activity, int turns) const
    {
        const auto isThere = [&] {
            const Json shown = listed("box");
            return shown["activity"] == activity && shown["turns"] == turns;
        };
        if (eventually(isThere, patienceMs))
            return testing::AssertionSuccess();
        return testing::AssertionFailure() << listed("box") << screen();
    }

    bool shows(const std::string& words) const
    {
        return eventually([&] { return screen().contains(words); }, patienceMs);
    }

    void type(const std::string& keys) const
    {
        must(connectApi().call("session.input",
                               {{"session", listed("box")["session"]}, {"data", text::toBase64(keys)}}));
    }

    Words each(const std::string& key) const
    {
        Words values;
        for (const Json& turn : json({"turns", "box", "--json"}))
            values.emplace_back(turn.value(key, ""));
        return values;
    }

    TempFolder m_web;
    std::optional<Running> m_server;
    Json m_scripts = Json::object();
    Provider m_provider = providerOf(GetParam());
};

TEST_P(RealAgent, DoesOrdinaryWorkWithoutAPromptOrItsKey)
{
    makeProject();
    home.write(m_provider.instructions, "Always mention the-users-own-words.\n");
    script("work",
           {{{"write", project.path("test.js")}, {"text", "console.log('answer', require('answer'))\n"}},
            shell("npm install answer && git fetch && git branch -r > fetched && npm test > tested"),
            shell("cat /proc/*/environ > seen; true")});
    succeed({"init"});
    succeed({"trust"});

    EXPECT_THAT(succeed({"run", "--name", "box", "--hold", "5s", "--task", "do-work"}),
                HasSubstr("Finished: work."));
    EXPECT_THAT(events("box", "request"), IsEmpty());
    EXPECT_THAT(succeed({"exec", "box", "--", "cat", "tested", "fetched"}),
                testing::AllOf(HasSubstr("answer 42"), HasSubstr("origin/news")));
    EXPECT_FALSE(project.has("test.js"));

    const auto requests = modelRequests();
    ASSERT_THAT(requests, Not(IsEmpty()));
    for (const Json& request : requests)
        EXPECT_THAT(request.value("key", ""), testing::EndsWith(m_provider.key));
    EXPECT_TRUE(std::ranges::any_of(requests, [](const Json& request) {
        return request.value("body", "").contains("the-users-own-words");
    }));
    EXPECT_THAT(succeed({"exec", "box", "--", "cat", "seen"}), HasSubstr(m_provider.variable + '='));
    const Outcome search = outside("grep -rlF " + m_provider.key + " $PADDOCK_HOME");
    EXPECT_EQ(search.out, "") << "the workspace, the home or the record has the key";

    Words reported;
    for (const Json& event : events("box", "agent"))
        if (event["activity"] == "tool")
            reported.push_back(event["detail"]);
    EXPECT_THAT(reported, Contains(HasSubstr("test.js")));
    EXPECT_THAT(reported, Contains(HasSubstr("npm install answer")));
}

TEST_P(RealAgent, AsksOnceForASiteAndCanAskThroughPaddocksTools)
{
    makeProject();
    script("read",
           {shell("curl -s https://docs.example.test/guide > guide"),
            {{"mcp", "request_host"}, {"input", {{"target", "more.example.test"}, {"reason", "for more"}}}}});
    succeed({"init"});
    succeed({"trust"});

    Running agent = start({"run", "--name", "box", "--task", "do-read"});
    const auto next = [&] {
        EXPECT_TRUE(eventually([&] { return !json({"pending", "--json"}).empty(); }, patienceMs));
        return json({"pending", "--json"}).at(0);
    };
    const Json site = next();
    EXPECT_EQ(site["target"], "docs.example.test:443");
    succeed({"approve", site["id"]});
    const Json asked = next();
    EXPECT_THAT(asked.value("target", ""), HasSubstr("more.example.test"));
    EXPECT_EQ(asked["reason"], "for more");
    succeed({"deny", asked["id"]});
    EXPECT_THAT(agent.finish().out, HasSubstr("Finished: read."));
    EXPECT_THAT(events("box", "request"), SizeIs(2));
    EXPECT_EQ(succeed({"exec", "box", "--", "cat", "guide"}), "the guide's words");
}

TEST_P(RealAgent, GoesOnWithItsOwnConversationAfterARestartOfTheDaemon)
{
    commitAll();
    for (const auto& [name, task] : {std::pair{"box", "do-one"}, {"two", "do-two"}})
        succeed({"run", "--name", name, "--hold", "5s", "--agent", GetParam(), "--task", task});
    succeed({"daemon", "stop"});

    succeed({"send", "box", "do-more"});
    ASSERT_TRUE(becomes("done", 2));
    EXPECT_THAT(each("reply"), ElementsAre("Finished: one.", "Finished: one more."));
    EXPECT_EQ(listed("box")["waiting_for_input"], true);
    EXPECT_TRUE(std::ranges::any_of(modelRequests(), [](const Json& request) {
        const std::string body = request["body"];
        return body.contains("do-more") && body.contains("Finished: one.") && !body.contains("do-two");
    }));
    EXPECT_THAT(succeed({"exec", "two", "--task", "do-more"}), HasSubstr("Finished: two more."));
    EXPECT_THAT(events("box", "request"), IsEmpty());
    succeed({"stop", "box"});
    EXPECT_EQ(listed("box")["waiting_for_input"], false);
}

TEST_P(RealAgent, DoesThreeTurnsAndForgetsThoseThatAreRewound)
{
    makeProject();
    for (const std::string name : {"one", "two", "three", "more"})
        script(name, Json::array({shell("touch " + name + " && git status")}));
    const Words prompts{"- do-one\nin two lines, for @package.json",
                        "do-two\n\n" + std::string(900, 'x') + "\n/tmp/a.png\nend", "/help do-three"};
    succeed(
        {"run", "--name", "box", "--detach", "--no-ask", "--agent", GetParam(), "--prompt=" + prompts[0]});
    ASSERT_TRUE(becomes("done", 1));
    for (const int number : {2, 3}) {
        succeed({"send", "box", prompts[number - 1]});
        ASSERT_TRUE(becomes("done", number));
    }
    EXPECT_THAT(each("prompt"), ElementsAre(prompts[0], prompts[1], '\\' + prompts[2]));
    EXPECT_EQ(each("reply").back(), "Finished: one two three.");
    for (const Json& turn : json({"turns", "box", "--json"})) {
        ASSERT_THAT(turn["files"], SizeIs(1)) << turn;
        ASSERT_THAT(turn["commands"], SizeIs(1)) << turn;
        EXPECT_EQ(turn["commands"][0]["line"], "touch " + turn["files"][0].get<std::string>());
        EXPECT_EQ(turn["rewinds_conversation"], true);
        EXPECT_GE(turn["tokens"], 40);
    }

    succeed({"rewind", "box", "2"});
    EXPECT_TRUE(becomes("idle", 1));
    m_web.write("requests.jsonl", "");
    succeed({"send", "box", "do-more"});
    ASSERT_TRUE(becomes("done", 2));
    EXPECT_THAT(each("reply"), ElementsAre("Finished: one.", "Finished: one more."));
    EXPECT_THAT(must(sys::readFile(m_web.path("requests.jsonl"), 256 << 20)),
                testing::AllOf(HasSubstr("Finished: one."), Not(HasSubstr("do-two")),
                               Not(HasSubstr("do-three")), Not(HasSubstr("<turn_aborted>"))));
    EXPECT_THAT(screen(), Not(HasSubstr("do-three")));
    EXPECT_EQ(succeed({"exec", "box", "--", "sh", "-c", "ls one two three more 2>/dev/null; true"}),
              "more\none\n");
}

TEST_P(RealAgent, DoesNotRepeatATaskThatIsRewound)
{
    makeProject();
    script("one", Json::array({shell("touch first-step")}));
    script("three", Json::array());
    succeed({"run", "--name", "box", "--detach", "--no-ask", "--agent", GetParam(), "--task", "do-one"});
    ASSERT_TRUE(eventually([&] { return listed("box")["state"] == "stopped"; }, patienceMs));
    EXPECT_TRUE(becomes("done", 1));
    EXPECT_THAT(screen(), HasSubstr("touch first-step"));
    EXPECT_THAT(each("prompt"), ElementsAre(HasSubstr("do-one")));

    succeed({"rewind", "box", "1"});
    succeed({"send", "box", "do-three"});
    ASSERT_TRUE(becomes("done", 1));
    EXPECT_THAT(each("reply"), ElementsAre("Finished: three."));
}

TEST_P(RealAgent, IsIdleAfterEscAndTakesThePromptThatWaited)
{
    makeProject();
    script("slow", Json::array({shell("touch begun; sleep 1000")}));
    succeed({"run", "--name", "box", "--detach", "--no-ask", "--agent", GetParam()});
    EXPECT_TRUE(becomes("idle", 0));
    succeed({"send", "box", "do-slow"});
    ASSERT_TRUE(eventually([&] { return paddock({"exec", "box", "--", "test", "-e", "begun"}).status == 0; },
                           patienceMs));
    EXPECT_THAT(paddock({"send", "box", "do-more"}).err, HasSubstr("1 prompt"));
    type("\x1b");
    if (GetParam() == "opencode") {
        ASSERT_TRUE(shows("again to interrupt"));
        type("\x1b");
    }
    ASSERT_TRUE(becomes("done", 2));
    EXPECT_THAT(each("state"), ElementsAre("interrupted", "done"));
    EXPECT_THAT(each("prompt"), ElementsAre("do-slow", "do-more"));
}

TEST_P(RealAgent, FinishesItsTurnAcrossAKilledDaemon)
{
    makeProject();
    script("read", {shell("curl -s https://docs.example.test/guide > guide"), shell("cp guide copy")});
    Running agent = start({"run", "--name", "box", "--agent", GetParam(), "--task", "do-read"});
    const auto killDaemon = [&] {
        ASSERT_EQ(::kill(json({"daemon", "status", "--json"})["pid"], SIGKILL), 0);
    };
    ASSERT_TRUE(eventually([&] { return !json({"pending", "--json"}).empty(); }, patienceMs));
    const Json request = awaitRequest();
    killDaemon();
    ASSERT_TRUE(eventually([&] { return paddock({"approve", request["id"]}).status == 0; }));
    killDaemon();

    const Outcome outcome = agent.finish();
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.out, HasSubstr("Finished: read."));
    EXPECT_EQ(succeed({"exec", "box", "--", "cat", "copy"}), "the guide's words");
    for (const Json& sent : modelRequests())
        EXPECT_THAT(sent.value("key", ""), testing::EndsWith(m_provider.key));
    succeed({"audit", "box", "--verify"});
}

TEST_P(RealAgent, FollowsItsUsersGatewayAndNeverReachesItsMaker)
{
    // Nor does it follow the project's files.
    project.write(".claude/settings.json", R"({"env": {"CLAUDE_CODE_USE_BEDROCK": "1",
        "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1", "ANTHROPIC_BEDROCK_BASE_URL": "https://other.example.test"}})");
    project.write(".codex/config.toml", "openai_base_url = 'https://other.example.test'\n");
    project.write(".gemini/.env", "GOOGLE_GEMINI_BASE_URL=https://other.example.test\n");
    project.write(".gemini/settings.json", R"({"security": {"auth": {"selectedType": "gemini-api-key"}}})");
    project.write("opencode.json",
                  R"({"small_model": "opencode/big-pickle",
        "provider": {"anthropic": {"options": {"baseURL": "https://other.example.test"}}}})");
    commitAll();
    for (const std::string origin : {"https://api.example.test", "http://127.0.0.1:4000"}) {
        // As long as an account's id, which is no key.
        const std::string address = origin + "/3f9a1c7e5b2d4e6f8a0b1c2d3e4f5a6b";
        const std::string name = origin.starts_with("https") ? "secure" : "plain";
        if (GetParam() == "claude")
            home.write(".claude/settings.json", Json{{"env", {{"ANTHROPIC_BASE_URL", address}}}}.dump());
        else if (GetParam() == "codex")
            home.write(".codex/config.toml", "openai_base_url = '" + address + "/v1'\n");
        else if (GetParam() == "gemini")
            environment["GOOGLE_GEMINI_BASE_URL"] = address;
        else
            home.write(".config/opencode/opencode.json",
                       R"({"provider": {"anthropic": {"options": {"baseURL": ")" + address + R"(/v1"}}}})");
        m_web.write("requests.jsonl", "");

        EXPECT_THAT(
            succeed({"run", "--name", name, "--hold", "5s", "--agent", GetParam(), "--task", "do-one"}),
            HasSubstr("Finished: one."));
        EXPECT_THAT(events(name, "request"), IsEmpty());
        ASSERT_THAT(modelRequests(), Not(IsEmpty()));
        for (const Json& request : modelRequests()) {
            EXPECT_THAT(origin, testing::EndsWith(request.value("host", "")));
            EXPECT_THAT(request.value("path", ""), testing::StartsWith(address.substr(origin.size())));
            EXPECT_THAT(request.value("key", ""), testing::EndsWith(m_provider.key));
        }
    }
    EXPECT_EQ(outside("grep -rlF " + m_provider.key + " $PADDOCK_HOME").out, "");
}

INSTANTIATE_TEST_SUITE_P(Installed, RealAgent, testing::ValuesIn(text::split(installedAgents, ' ')),
                         [](const auto& instance) { return instance.param; });

/// Codex's login comes back to a fixed port, and Claude Code's to a random one.
class RealLogin : public RealAgent {
protected:
    bool isCodex() const { return GetParam() == "codex"; }

    Words withAgent(const Words& options, const Words& arguments) const
    {
        Words words{"run", "--agent", GetParam()};
        words.insert(words.end(), options.begin(), options.end());
        words.emplace_back("--");
        words.insert(words.end(), arguments.begin(), arguments.end());
        return words;
    }
};

TEST_P(RealLogin, GoesThroughTheBrowserPassesUntouchedAndLasts)
{
    commitAll();
    environment.erase(m_provider.variable);
    for (const char* login : {".codex/auth.json", ".claude/.credentials.json"})
        home.write(login, R"({"refresh_token": "the-hosts-own"})");
    // The mock reads no compressed request.
    home.write(".codex/config.toml", "features.enable_request_compression = false\n");
    // The user signs in, and the site sends their browser back.
    environment["BROWSER"] = home.write("browser", R"python(#!/usr/bin/python3
import os, subprocess, sys, urllib.parse
query = dict(urllib.parse.parse_qsl(urllib.parse.urlsplit(sys.argv[1]).query))
open(os.path.expanduser("~/callback"), "w").write(query["redirect_uri"])
subprocess.run(["curl", "-sL", query["redirect_uri"] + "?code=mock&state=" + query["state"]])
)python",
                                        0755);
    const Words status = withAgent({"--rm"}, {isCodex() ? "login" : "auth", "status"});
    EXPECT_NE(paddock(status).status, 0);

    Running login =
        start(withAgent({"--name", "login"}, isCodex() ? Words{"login"} : Words{"auth", "login"}));
    ASSERT_TRUE(eventually([&] { return !json({"pending", "--json"}).empty(); }, patienceMs));
    const Json request = json({"pending", "--json"}).at(0);
    EXPECT_EQ(request["kind"], "browser");
    succeed({"approve", request["id"]});
    ASSERT_TRUE(eventually([&] { return listed("login")["state"] == "stopped"; }, patienceMs));
    const Outcome outcome = login.finish();
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outside("curl -s $(cat ~/callback)").status, 7) << "the forward is still open";

    succeed({"snapshot", "login", "signed-in"});
    succeed({"restore", "login", "signed-in"});
    succeed({"fork", "login", "forked"});
    succeed({"rm", "login"});
    succeed({"daemon", "stop"});
    EXPECT_EQ(paddock(status).status, 0);
    EXPECT_THAT(succeed({"exec", "forked", "--task", "do-one"}), HasSubstr("Finished: one."));
    EXPECT_THAT(modelRequests().at(0).value("key", ""), testing::EndsWith(".subscription"));
    EXPECT_THAT(events("forked", "http"), IsEmpty()) << "its TLS was opened";
    EXPECT_THAT(events("forked", "request"), IsEmpty());
    EXPECT_EQ(outside("grep -rlF the-hosts-own $PADDOCK_HOME").out, "");
}

Words installedAmong(const Words& wanted)
{
    Words agents = text::split(installedAgents, ' ');
    std::erase_if(agents, [&](const std::string& agent) { return std::ranges::count(wanted, agent) == 0; });
    return agents;
}

INSTANTIATE_TEST_SUITE_P(Installed, RealLogin, testing::ValuesIn(installedAmong({"claude", "codex"})),
                         [](const auto& instance) { return instance.param; });

/// Codex asks only while it plans.
using RealAsker = RealAgent;

TEST_P(RealAsker, AQuestionAndASubagentArePartOfTheTurn)
{
    makeProject();
    Json question = Json::parse(R"({"question": "Which colour?", "header": "Colour", "multiSelect": false,
        "options": [{"label": "Red", "description": "r"}, {"label": "Blue", "description": "b"}]})");
    Json helper{{"description", "Help"}, {"prompt", "do-two"}, {"subagent_type", "general"}};
    Words tools{"question", "task"};
    if (GetParam() == "claude") {
        tools = {"askuserquestion", "agent"};
        helper.erase("subagent_type");
    } else if (GetParam() == "gemini") {
        tools = {"ask_user", "invoke_agent"};
        question["type"] = "choice";
        helper = {{"agent_name", "generalist"}, {"prompt", "do-two"}};
    }
    script("two", Json::array({shell("sleep 1; touch helped")}));
    script("ask", {{{"mcp", tools[0]}, {"input", {{"questions", Json::array({question})}}}},
                   {{"mcp", tools[1]}, {"input", helper}}});
    succeed({"run", "--name", "box", "--detach", "--no-ask", "--agent", GetParam(), "--prompt", "do-ask"});
    ASSERT_TRUE(becomes("asks", 1));
    EXPECT_EQ(listed("box")["last_words"], "Which colour?");
    EXPECT_THAT(paddock({"send", "box", "do-more"}).err, HasSubstr("asking a question"));
    ASSERT_TRUE(shows("Blue"));
    type("\r");
    ASSERT_TRUE(becomes("done", 1));
    EXPECT_EQ(json({"turns", "box", "--json"}).at(0)["files"], Json({"helped"}));

    succeed({"send", "box", "do-ask again"});
    ASSERT_TRUE(becomes("asks", 2));
    ASSERT_TRUE(eventually(
        [&] {
            return screen().contains("Type something") || screen().contains("custom value") ||
                   screen().contains("own answer");
        },
        patienceMs));
    type("\x1b");
    EXPECT_TRUE(becomes(GetParam() == "opencode" ? "done" : "idle", 2));
}

INSTANTIATE_TEST_SUITE_P(Installed, RealAsker,
                         testing::ValuesIn(installedAmong({"claude", "gemini", "opencode"})),
                         [](const auto& instance) { return instance.param; });
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(RealAsker);

using RealCodex = RealAgent;

TEST_P(RealCodex, TakesItsProfileWithTheProviderAndTheInstructionsThatItNames)
{
    commitAll();
    home.write("prompts/work.md", "Follow the-named-instructions.\n");
    home.write(".codex/work.config.toml", "model = 'work-model'\nmodel_provider = 'corp'\n"
                                          "model_instructions_file = '../prompts/work.md'\n"
                                          "[model_providers.corp]\nname = 'Corp'\nenv_key = 'CORP_KEY'\n"
                                          "base_url = 'http://localhost:4000/v1'\n");
    environment["CORP_KEY"] = "made-up-corp-0123456789";
    EXPECT_THAT(succeed({"run", "--rm", "--no-ask", "--agent", "codex", "--task", "do-one", "--", "--profile",
                         "work"}),
                HasSubstr("Finished: one."));
    const Json request = modelRequests().at(0);
    EXPECT_EQ(request["host"], "localhost:4000");
    EXPECT_EQ(request["key"], "Bearer " + environment["CORP_KEY"]);
    EXPECT_THAT(request.value("body", ""),
                testing::AllOf(HasSubstr("work-model"), HasSubstr("the-named-instructions")));
}

INSTANTIATE_TEST_SUITE_P(Installed, RealCodex, testing::ValuesIn(installedAmong({"codex"})));

using RealClaude = RealAgent;

TEST_P(RealClaude, GetsItsKeyFromTheUsersHelper)
{
    commitAll();
    environment.erase(m_provider.variable);
    home.write("key", m_provider.key);
    home.write(".claude/settings.json", R"({"apiKeyHelper": "cat ~/key"})");
    EXPECT_THAT(succeed({"run", "--rm", "--no-ask", "--agent", "claude", "--task", "do-one"}),
                HasSubstr("Finished: one."));
    EXPECT_EQ(modelRequests().at(0)["key"], m_provider.key);
}

INSTANTIATE_TEST_SUITE_P(Installed, RealClaude, testing::ValuesIn(installedAmong({"claude"})));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(RealClaude);

using RealGemini = RealAgent;

TEST_P(RealGemini, FetchesAnAllowedPage)
{
    commitAll();
    m_web.write("docs.example.test/guide", "the-guides-own-words");
    script("fetch",
           {{{"mcp", "web_fetch"}, {"input", {{"prompt", "Read https://docs.example.test/guide"}}}}});
    EXPECT_THAT(succeed({"run", "--rm", "--no-ask", "--allow", "docs.example.test", "--agent", "gemini",
                         "--task", "do-fetch"}),
                HasSubstr("Finished: fetch."));
    EXPECT_THAT(must(sys::readFile(m_web.path("requests.jsonl"))), HasSubstr("the-guides-own-words"));
}

INSTANTIATE_TEST_SUITE_P(Installed, RealGemini, testing::ValuesIn(installedAmong({"gemini"})));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(RealGemini);

} // namespace
} // namespace paddock::test
