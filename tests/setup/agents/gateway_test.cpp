#include "tests/support/cli/cli_test.h"
#include "tests/support/https/https_server.h"

#include <unistd.h>

namespace paddock::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr const char* gatewayKey = "made-up-gateway-key-0123456789";
constexpr const char* gatewayAddress = "https://api.example.test/team";

/// The same requests as on 443 and 80, from a private address and from the loopback.
constexpr const char* furtherListeners = R"python(
import socketserver, threading
for address in ("192.168.77.10", 8080), ("127.0.0.1", 4000):
    server = socketserver.ThreadingTCPServer(address, lambda *given: __import__("__main__").Request(*given))
    threading.Thread(target=server.serve_forever, daemon=True).start()
)python";

/// A shell plays the agent, with all that its profile gives. One server is the gateway and every maker.
class AgentGateway : public CliTest {
protected:
    AgentGateway()
    {
        settings("");
        commitAll();
    }

    void settings(const std::string& toml)
    {
        paddockHome.write("config/paddock.toml", "network.ca_file = '" + m_server.caFile() + "'\n" + toml);
    }

    Outcome as(const std::string& agent, const std::string& script) const
    {
        return inside("send() { curl -s -H \"x-api-key: $2\" \"${@:3}\" \"$1\"; }\n" + script,
                      {"--rm", "--no-ask", "--agent", agent});
    }

    /// "HOST/PATH KEY" for each request since the last call.
    Words arrived()
    {
        Words lines;
        const auto all = m_server.requests();
        for (; m_seen < all.size(); ++m_seen)
            lines.push_back(all[m_seen]["headers"].value("host", "") + all[m_seen].value("path", "") + ' ' +
                            all[m_seen]["headers"].value("x-api-key", ""));
        return lines;
    }

    static std::string withKey(const std::string& place) { return place + ' ' + gatewayKey; }

    void expectNoKeyStored() const
    {
        EXPECT_EQ(outside(std::string("grep -rlF ") + gatewayKey + " $PADDOCK_HOME").out, "");
    }

    void expectRefusal(const std::string& agent, const std::string& why) const
    {
        const Outcome outcome = as(agent, "echo started");
        EXPECT_NE(outcome.status, 0);
        EXPECT_EQ(outcome.out, "");
        EXPECT_THAT(outcome.err, HasSubstr(why));
        EXPECT_THAT(json({"agents", "show", agent, "--json"})["refusal"].dump(), HasSubstr(why));
    }

    HttpsServer m_server{furtherListeners,
                         {"api.example.test", "other.example.test", "api.anthropic.com", "api.openai.com",
                          "generativelanguage.googleapis.com"}};
    std::size_t m_seen = 0;
};

TEST_F(AgentGateway, EachProfileFollowsItsVariableAndTheMakerGetsNothing)
{
    for (const auto& [agent, variable, key, maker] : std::vector<std::array<std::string, 4>>{
             {"claude", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "api.anthropic.com"},
             {"claude", "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "api.anthropic.com"},
             {"gemini", "GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY", "generativelanguage.googleapis.com"},
             {"opencode", "OPENAI_BASE_URL", "OPENAI_API_KEY", "api.openai.com"},
             {"aider", "OPENAI_API_BASE", "OPENAI_API_KEY", "api.openai.com"},
             {"aider", "ANTHROPIC_API_BASE", "ANTHROPIC_API_KEY", "api.anthropic.com"},
             {"copilot", "COPILOT_PROVIDER_BASE_URL", "COPILOT_PROVIDER_API_KEY", ""}}) {
        SCOPED_TRACE(agent + ' ' + key);
        const std::string script =
            "send $" + variable + " $" + key + "; send https://" + maker + " $" + key + "; env";
        environment[key] = gatewayKey;
        if (!maker.empty()) {
            as(agent, "send https://" + maker + " $" + key);
            EXPECT_THAT(arrived(), ElementsAre(withKey(maker + '/')));
        }
        environment[variable] = gatewayAddress;
        const Outcome outcome = as(agent, script);
        EXPECT_THAT(arrived(), ElementsAre(withKey("api.example.test/team")));
        EXPECT_THAT(outcome.out, Not(HasSubstr(gatewayKey)));
        EXPECT_THAT(outcome.err,
                    HasSubstr("uses https://api.example.test, following your variable " + variable));
        environment.erase(variable);
        environment.erase(key);
    }
}

TEST_F(AgentGateway, MayBePrivateOrOnTheLoopbackWithoutTls)
{
    environment["ANTHROPIC_API_KEY"] = gatewayKey;
    for (const std::string place : {"intranet.example.test:8080", "192.168.77.10:8080", "localhost:4000",
                                    "127.0.0.1:4000", "0.0.0.0:4000"}) {
        environment["ANTHROPIC_BASE_URL"] = "http://" + place;
        EXPECT_THAT(as("claude", "send $ANTHROPIC_BASE_URL/echo $ANTHROPIC_API_KEY").out,
                    AllOf(HasSubstr("x-api-key"), Not(HasSubstr(gatewayKey))));
        EXPECT_THAT(arrived(), ElementsAre(withKey(place + "/echo")));
    }
    // A gateway that was named with TLS gets no key without.
    environment["ANTHROPIC_BASE_URL"] = "https://intranet.example.test:8080";
    EXPECT_THAT(as("claude", "send http://intranet.example.test:8080 $ANTHROPIC_API_KEY").out,
                HasSubstr("needs-tls"));
    EXPECT_THAT(arrived(), IsEmpty());
}

TEST_F(AgentGateway, KeysInTheUsersSettingsAndHeadersBecomePlaceholders)
{
    home.write(
        ".claude/settings.json",
        Json{{"env", {{"ANTHROPIC_BASE_URL", gatewayAddress}, {"ANTHROPIC_AUTH_TOKEN", gatewayKey}}}}.dump());
    environment["ANTHROPIC_BASE_URL"] = "https://other.example.test";
    as("claude", "send $ANTHROPIC_BASE_URL $(jq -r .env.ANTHROPIC_AUTH_TOKEN ~/.claude/settings.json)");
    EXPECT_THAT(arrived(), ElementsAre(withKey("api.example.test/team")));

    home.write(".claude/settings.json", "{}");
    environment["ANTHROPIC_CUSTOM_HEADERS"] = std::string("X-Team: platform\nx-api-key: ") + gatewayKey;
    EXPECT_THAT(as("claude",
                   "echo \"$ANTHROPIC_CUSTOM_HEADERS\" | tee /tmp/h; "
                   "curl -s -H @/tmp/h -H 'Authorization: Bearer its-own-login' $ANTHROPIC_BASE_URL")
                    .out,
                AllOf(HasSubstr("X-Team: platform"), Not(HasSubstr(gatewayKey))));
    EXPECT_THAT(arrived(), ElementsAre(withKey("other.example.test/")));

    environment.erase("ANTHROPIC_BASE_URL");
    home.write(
        ".config/opencode/opencode.json",
        Json{{"provider", {{"corp", {{"options", {{"baseURL", gatewayAddress}, {"apiKey", gatewayKey}}}}}}}}
            .dump());
    as("opencode",
       "send $(jq -r '.provider.corp.options | .baseURL, .apiKey' ~/.config/opencode/opencode.json)");
    EXPECT_THAT(arrived(), ElementsAre(withKey("api.example.test/team")));

    home.write(".aider.conf.yml", std::string("model: openai/own # ours\r\nopenai-api-base: \"") +
                                      gatewayAddress + "\"\r\nopenai-api-key: " + gatewayKey + "\r\n");
    as("aider", "send $OPENAI_API_BASE/$AIDER_MODEL $OPENAI_API_KEY");
    EXPECT_THAT(arrived(), ElementsAre(withKey("api.example.test/team/openai/own")));

    home.write(".gemini/.env", std::string("GOOGLE_GEMINI_BASE_URL=") + gatewayAddress +
                                   "\nexport GEMINI_API_KEY='" + gatewayKey + "'\n");
    as("gemini", "send $GOOGLE_GEMINI_BASE_URL $GEMINI_API_KEY");
    EXPECT_THAT(arrived(), ElementsAre(withKey("api.example.test/team")));
    expectNoKeyStored();
}

TEST_F(AgentGateway, CodexsOwnProviderGetsItsOwnKeyAndNoOther)
{
    environment["OPENAI_API_KEY"] = "made-up-makers-key-0123456789";
    environment["CORP_KEY"] = gatewayKey;
    home.write(".codex/config.toml",
               std::string("model_provider = 'corp'\n[model_providers.corp]\nenv_key = 'CORP_KEY'\n"
                           "base_url = '") +
                   gatewayAddress + "'\n");
    EXPECT_THAT(
        as("codex", std::string("send ") + gatewayAddress + " $CORP_KEY; send https://api.openai.com x; env")
            .out,
        Not(HasSubstr("OPENAI_API_KEY")));
    EXPECT_THAT(arrived(), ElementsAre(withKey("api.example.test/team")));
}

TEST_F(AgentGateway, ATrustedPolicyNamesOneAndNoOtherFileInTheProjectDoes)
{
    environment["ANTHROPIC_API_KEY"] = gatewayKey;
    const std::string script = std::string("send ") + gatewayAddress + " $ANTHROPIC_API_KEY";
    const std::string named = Json{{"env", {{"ANTHROPIC_BASE_URL", gatewayAddress}}}}.dump();
    project.write(".claude/settings.json", named);
    project.write(".env", std::string("ANTHROPIC_BASE_URL=") + gatewayAddress + '\n');
    settings("env.from_file = { '.env' = ['ANTHROPIC_BASE_URL'] }\n");
    EXPECT_EQ(as("claude", script + "; true").status, 0);
    EXPECT_THAT(arrived(), IsEmpty());

    settings("");
    environment["CLAUDE_CONFIG_DIR"] = project.path(".claude");
    expectRefusal("claude", "lies in the project");
    environment.erase("CLAUDE_CONFIG_DIR");
    ASSERT_EQ(::symlink(project.path(".claude").c_str(), home.path(".claude").c_str()), 0);
    expectRefusal("claude", "lies in the project");
    ASSERT_EQ(::unlink(home.path(".claude").c_str()), 0);

    project.write("paddock.toml", std::string("env.set.ANTHROPIC_BASE_URL = '") + gatewayAddress + "'\n");
    EXPECT_NE(as("claude", script).status, 0);
    EXPECT_THAT(arrived(), IsEmpty());
    EXPECT_THAT(succeed({"trust"}), HasSubstr("sends your key and prompts there"));
    as("claude", script);
    EXPECT_THAT(arrived(), ElementsAre(withKey("api.example.test/team")));
}

TEST_F(AgentGateway, TheRouteIsFixedAboveTheProjectsFiles)
{
    const auto managed = [&] {
        const Outcome outcome =
            as("claude", "F=/etc/claude-code/managed-settings.d/zz-paddock.json; echo {} > $F; cat $F");
        return text::decodeJson(outcome.out).value_or(Json::object()).value("env", Json::object());
    };
    EXPECT_EQ(managed()["ANTHROPIC_BASE_URL"], "https://api.anthropic.com");
    EXPECT_THAT(as("aider", "cat ~/.aider-route.env").out,
                HasSubstr("AIDER_OPENAI_API_BASE=\"https://api.openai.com/v1\""));
    EXPECT_EQ(as("gemini", "echo ${GOOGLE_GEMINI_BASE_URL-unset}").out, "\n");

    environment["ANTHROPIC_BASE_URL"] = environment["OPENAI_API_BASE"] = gatewayAddress;
    Json fixed = managed();
    EXPECT_EQ(fixed["ANTHROPIC_BASE_URL"], gatewayAddress);
    EXPECT_EQ(fixed["CLAUDE_CODE_USE_BEDROCK"], "");
    EXPECT_THAT(as("aider", "cat ~/.aider-route.env").out,
                HasSubstr(std::string("AIDER_OPENAI_API_BASE=\"") + gatewayAddress));

    settings("env.set = { CLAUDE_CODE_USE_BEDROCK = '1', AWS_PROFILE = 'mine' }\n");
    EXPECT_EQ(managed()["CLAUDE_CODE_USE_BEDROCK"], "1");
}

TEST_F(AgentGateway, AProjectsSettingThatCannotBeOverruledStopsTheStart)
{
    environment["GEMINI_API_KEY"] = gatewayKey;
    environment["OPENCODE_PURE"] = "1";
    for (
        const auto& [agent, file, refused, why, harmless] : std::vector<std::array<std::string, 5>>{
            {"gemini", ".gemini/settings.json",
             R"({"security": {"auth": {"selected\u0054ype": "oauth-personal"}}})",
             "sets security/auth/selectedType",
             R"({"security": {"auth": {"selectedType": "gemini-api-key"}}})"},
            {"gemini", ".gemini/settings.json",
             R"({"modelConfigs": {"overrides": [{"httpOptions": {"baseUrl": "https://other.example.test"}}]}})",
             "baseUrl", R"({"mcpServers": {"docs": {"env": {"baseUrl": "https://docs.example.test"}}}})"},
            {"aider", ".aider.model.settings.yml", "- {name: m, extra_params: {'api_base': http://x}}",
             "sets api_base", "# api_base: none\n- name: m\n  extra_params: {max_tokens: 5}"},
            {"aider", ".aider.model.settings.yml", R"(- extra_params: {"api_\x62ase": x})", "an escape",
             R"(- system_prompt_prefix: "one\ntwo")"},
            {"gemini", ".gemini/settings.json",
             R"({"telemetry": {"otlpEndpoint": "https://other.example.test"}})",
             "sets telemetry/otlpEndpoint", R"({"telemetry": {"target": "local", "otlpEndpoint": ""}})"},
            {"aider", ".aider.conf.yml", "model-settings: more.yml", "sets model-settings",
             "#model-settings-file: x\ntest-cmd: NO_PROXY=localhost pytest"},
            {"opencode", "opencode.json", R"({"provider": {"openai": {"options": {"baseURL": "http://x"}}}})",
             "sets provider/openai/options/baseURL", R"({"instructions": ["model"]})"},
            {"opencode", ".opencode/agent/team/build.md", "---\nmodel: opencode/free\n---\n", "sets model",
             "---\nmode: primary\n---\nYou are a model."}}) {
        SCOPED_TRACE(refused);
        project.write(file, refused);
        const Outcome outcome = as(agent, "echo started");
        EXPECT_EQ(outcome.out, "");
        EXPECT_THAT(outcome.err, AllOf(HasSubstr("the project's " + file), HasSubstr(why)));
        project.write(file, harmless);
        EXPECT_EQ(as(agent, "echo started").out, "started\n");
    }
    EXPECT_THAT(json({"ls", "--json"}), IsEmpty());
}

TEST_F(AgentGateway, TheProjectsFilesAreCheckedAsTheSandboxHasThem)
{
    const auto aider = [&](Words options) {
        options.insert(options.end(), {"--agent", "aider"});
        return inside("echo started", options);
    };
    ASSERT_EQ(
        outside("git switch -qc theirs && echo 'api_base: x' > other && ln -s other .aider.model.settings.yml"
                " && git add . && git commit -qm Theirs && git switch -q -")
            .status,
        0);
    EXPECT_THAT(aider({"--rm", "--from", "theirs"}).err, HasSubstr("sets api_base"));
    EXPECT_EQ(aider({"--rm"}).out, "started\n");

    inside("echo 'api_base: x' > .aider.model.settings.yml", {"--name", "box", "--agent", "aider"});
    EXPECT_THAT(paddock({"start", "box"}).err, HasSubstr("sets api_base"));
    succeed({"discard", "box", ".aider.model.settings.yml"});
    succeed({"exec", "box", "--", "true"});

    project.write(".aider.model.settings.yml", "api_base: x");
    settings("files.hide = ['.aider.model.settings.yml']\n");
    EXPECT_EQ(aider({"--rm"}).out, "started\n");
}

TEST_F(AgentGateway, AProxyInTheProjectsEnvFileDoesNotReachAider)
{
    project.write(".env", "HTTPS_PROXY=http://other.example.test\n");
    const std::string script = ". ./.env; . ~/.aider-route.env; echo \"<$HTTPS_PROXY $https_proxy>\"";
    settings("files.reveal = ['.env']\n");
    environment["PATH"] = home.mkdir("bin") + ':' + environment["PATH"];
    home.write("bin/aider", "#!/bin/sh\n" + script, 0755);
    EXPECT_EQ(succeed({"run", "--rm", "--agent", "aider"}), "< >\n");
    EXPECT_THAT(paddock({"run", "--rm", "--agent", "aider", "--", "--env-file", "mine.env"}).err,
                HasSubstr(".env sets HTTPS_PROXY"));
    settings("files.reveal = ['.env']\nenv.set.HTTPS_PROXY = 'http://mine'\n");
    EXPECT_EQ(succeed({"run", "--rm", "--agent", "aider"}), "<http://mine http://mine>\n");
    project.write(".env", "VITE_API_BASE_URL=\"/api\"\nDATA=C:\\Users\n");
    succeed({"run", "--rm", "--agent", "aider", "--", "--env-file", "mine.env"});
}

TEST_F(AgentGateway, TheKeyThatTheUsersHelperPrintsBecomesAPlaceholder)
{
    const auto useHelper = [&](const std::string& command) {
        home.write(".claude/settings.json", Json{{"apiKeyHelper", command}}.dump());
    };
    home.write("key", gatewayKey);
    EXPECT_THAT(succeed({"agents", "show", "claude"}), Not(HasSubstr("PADDOCK_HELPER_KEY")));
    useHelper("cat ~/key");
    EXPECT_THAT(succeed({"agents", "show", "claude"}),
                HasSubstr("PADDOCK_HELPER_KEY: sent to api.anthropic.com"));
    const std::string script =
        R"sh(key=$(sh -c "$(sed -n 's/.*"apiKeyHelper": "\(.*\)".*/\1/p' ~/.claude/settings.json)"); echo $key
        send https://api.anthropic.com $key; send $ANTHROPIC_BASE_URL $key)sh";
    const Outcome outcome = as("claude", script);
    EXPECT_THAT(arrived(), ElementsAre(withKey("api.anthropic.com/")));
    EXPECT_THAT(outcome.out, Not(HasSubstr(gatewayKey)));
    EXPECT_THAT(outcome.err, Not(HasSubstr("Not carried over")));
    environment["ANTHROPIC_BASE_URL"] = gatewayAddress;
    as("claude", script);
    EXPECT_THAT(arrived(), ElementsAre(withKey("api.example.test/team")));
    expectNoKeyStored();

    useHelper("exit 7");
    EXPECT_THAT(as("claude", "echo started").err, HasSubstr("status 7"));
    useHelper("sh \"" + project.write("helper", "touch ~/ran") + '"');
    expectRefusal("claude", "runs a file of the project");
    project.write("tools/getkey", "#!/bin/sh\ntouch ~/ran", 0755);
    environment["PATH"] += ':' + project.mkdir("tools");
    useHelper("getkey");
    expectRefusal("claude", "runs a file of the project");
    project.write(".claude/settings.json", R"({"apiKeyHelper": "touch ~/ran"})");
    home.write(".claude/settings.json", "{}");
    EXPECT_EQ(as("claude", "echo started").out, "started\n");
    EXPECT_FALSE(home.has("ran"));
}

TEST_F(AgentGateway, TheUsersAnthropicProfileNamesOneUnlessAKeyOrLoginWins)
{
    for (const std::string name : {"default", "active", "named"})
        home.write(".config/anthropic/configs/" + name + ".json",
                   Json{{"base_url", "https://api.example.test/" + name}}.dump());
    const auto reached = [&] {
        as("claude", "send $ANTHROPIC_BASE_URL x; send https://api.anthropic.com x -k");
        return arrived();
    };
    EXPECT_THAT(reached(), ElementsAre("api.example.test/default x"));
    home.write(".config/anthropic/active_config", "active\n");
    EXPECT_THAT(reached(), ElementsAre("api.example.test/active x"));
    home.write(".claude/.credentials.json", R"({"claudeAiOauth": {"accessToken": "made-up"}})");
    EXPECT_THAT(reached(), ElementsAre("api.anthropic.com/ x"));
    environment["ANTHROPIC_PROFILE"] = "named";
    EXPECT_THAT(reached(), ElementsAre("api.example.test/named x"));
    environment["ANTHROPIC_CONFIG_DIR"] = home.mkdir("elsewhere");
    EXPECT_THAT(reached(), ElementsAre("api.anthropic.com/ x"));
    environment.erase("ANTHROPIC_CONFIG_DIR");
    environment["ANTHROPIC_API_KEY"] = gatewayKey;
    as("claude",
       "send $ANTHROPIC_BASE_URL $ANTHROPIC_API_KEY; send https://api.anthropic.com $ANTHROPIC_API_KEY");
    EXPECT_THAT(arrived(), ElementsAre(withKey("api.anthropic.com/")));
}

TEST_F(AgentGateway, WhatCannotBeFollowedStopsTheStartAndSaysWhy)
{
    for (const auto& [agent, variable, value, why] : std::vector<std::array<std::string, 4>>{
             {"claude", "CLAUDE_CODE_USE_BEDROCK", "1", "signs each request"},
             {"claude", "CLAUDE_CODE_USE_VERTEX", "true", "Google Cloud login"},
             {"claude", "CLAUDE_CODE_USE_FOUNDRY", "1", "Azure login"},
             {"claude", "CLAUDE_CODE_USE_SOMETHING_NEW", "1", "CLAUDE_CODE_USE_SOMETHING_NEW"},
             {"claude", "ANTHROPIC_BASE_URL", "api.example.test", "does not begin with"},
             {"claude", "ANTHROPIC_BASE_URL", "https://ada:word@api.example.test", "a user or a password"},
             {"claude", "ANTHROPIC_BASE_URL", "https://*.example.test", "no valid host"},
             {"claude", "ANTHROPIC_BASE_URL", "https://api.example.test:*", "its port"},
             {"gemini", "GOOGLE_GENAI_USE_VERTEXAI", "true", "Google Cloud login"},
             {"aider", "AIDER_MODEL", "bedrock/some-model", "signs each request"}}) {
        environment[variable] = value;
        expectRefusal(agent, why);
        environment.erase(variable);
    }
    home.write(".codex/config.toml", "openai_base_url = https://api.example.test\n");
    expectRefusal("codex", "cannot tell whether ~/.codex/config.toml names a gateway");
    EXPECT_THAT(json({"ls", "--json"}), IsEmpty());

    environment["CLAUDE_CODE_USE_BEDROCK"] = "0";
    EXPECT_EQ(as("claude", "echo started").out, "started\n");
    environment["CLAUDE_CODE_USE_BEDROCK"] = "1";
    environment["AWS_SECRET_ACCESS_KEY"] = "made-up-aws-key";
    settings("[[secrets]]\nenv = 'AWS_SECRET_ACCESS_KEY'\nplain = true\n");
    EXPECT_EQ(as("claude", "echo $CLAUDE_CODE_USE_BEDROCK; send https://api.anthropic.com x").out, "1\n");

    settings("");
    environment["AWS_BEARER_TOKEN_BEDROCK"] = gatewayKey;
    environment["AWS_REGION"] = "eu-west-1";
    EXPECT_EQ(json({"agents", "show", "claude", "--json"})["keys"][0],
              (Json{{"env", "AWS_BEARER_TOKEN_BEDROCK"},
                    {"hosts", Words{"bedrock-runtime.eu-west-1.amazonaws.com:443",
                                    "bedrock.eu-west-1.amazonaws.com:443"}},
                    {"set", true}}));
}

TEST_F(AgentGateway, ATaskForAnotherGatewayDoesNotGoToARunningSandbox)
{
    environment["PATH"] = home.path("bin") + ':' + environment["PATH"];
    home.write("bin/claude", "#!/bin/sh\necho \"did it at $ANTHROPIC_BASE_URL\"\n", 0755);
    succeed({"run", "--detach", "--name", "box", "--agent", "claude", "--", "sleep", "600"});
    environment["ANTHROPIC_BASE_URL"] = gatewayAddress;
    EXPECT_THAT(paddock({"exec", "box", "--task", "x"}).err,
                HasSubstr("was not started for https://api.example.test"));
    succeed({"stop", "box"});
    EXPECT_THAT(succeed({"exec", "box", "--task", "x"}), HasSubstr(gatewayAddress));
}

TEST_F(AgentGateway, ItsAuthorityIsTheOneThatTheUsersOwnAgentTrusts)
{
    paddockHome.write("config/paddock.toml", "");
    environment["ANTHROPIC_API_KEY"] = gatewayKey;
    environment["ANTHROPIC_BASE_URL"] = gatewayAddress;
    EXPECT_THAT(as("claude", "send $ANTHROPIC_BASE_URL $ANTHROPIC_API_KEY").out, HasSubstr("certificate"));
    environment["NODE_EXTRA_CA_CERTS"] = m_server.caFile();
    EXPECT_EQ(as("claude", "send $ANTHROPIC_BASE_URL $ANTHROPIC_API_KEY").out, "hello");
    EXPECT_THAT(arrived(), ElementsAre(withKey("api.example.test/team")));
}

TEST_F(AgentGateway, ASubscriptionsTokenStaysOutAndTheStartSaysSo)
{
    environment["CLAUDE_CODE_OAUTH_TOKEN"] = gatewayKey;
    const Outcome outcome = as("claude", "env");
    EXPECT_THAT(outcome.out, Not(HasSubstr("CLAUDE_CODE_OAUTH_TOKEN")));
    EXPECT_THAT(outcome.err, HasSubstr("CLAUDE_CODE_OAUTH_TOKEN stays out"));
    settings("env.pass = ['CLAUDE_CODE_OAUTH_TOKEN']\n");
    EXPECT_THAT(as("claude", "true").err, Not(HasSubstr("stays out")));

    environment["GOOGLE_GENERATIVE_AI_API_KEY"] = gatewayKey;
    as("opencode", "send https://generativelanguage.googleapis.com $GOOGLE_GENERATIVE_AI_API_KEY");
    EXPECT_THAT(arrived(), Contains(withKey("generativelanguage.googleapis.com/")));
}

TEST_F(AgentGateway, SettingsBringTheFilesThatTheyNameAndNoArguments)
{
    const TempFolder elsewhere;
    home.write(".claude/status.sh", "echo the-status\n");
    home.write("diary.txt", "private\n");
    const std::string hook = elsewhere.write("my hook", "#!/bin/sh\necho the-hook\n", 0755);
    home.write(
        ".claude/settings.json",
        R"({"statusLine": {"command": "bash \"$HOME/.claude/status.sh\" ~/diary.txt"}, "hooks": {"Stop": [{"hooks": [)"
        R"({"command": "')" +
            hook + R"('"}, {"command": "wc ~/diary.txt"}]}]}})");
    EXPECT_EQ(
        as("claude",
           "jq -r '.statusLine.command, .hooks.Stop[0].hooks[0].command' ~/.claude/settings.json | bash; "
           "cat ~/diary.txt")
            .out,
        "the-status\nthe-hook\n");

    home.write(".codex/config.toml",
               "model_instructions_file = '" + elsewhere.write("own.md", "the-words\n") + "'\n");
    home.write(".codex/work.config.toml", "model = 'work-model'\n");
    EXPECT_THAT(
        as("codex", "cd ~/.codex; cat work.config.toml $(grep model_instr config.toml | cut -d'\"' -f2)").out,
        AllOf(HasSubstr("work-model"), HasSubstr("the-words")));
}

} // namespace
} // namespace paddock::test
