#include "tests/network/secrets/secret_test.h"
#include "tests/support/world/desktop_keyring.h"

namespace paddock::test {
namespace {

using SecretUse = SecretTest;

TEST_F(SecretUse, ItsHostGetsTheValueAndAnotherThePlaceholder)
{
    declare();
    const auto ran = inside(fetch, {"--name", "box", "--no-ask"});
    EXPECT_EQ(ran.out, "hello") << ran;
    EXPECT_EQ(lastAuthorization(), bearer());
    EXPECT_THAT(events("box", "connect").at(0)["rule"].get<std::string>(), HasSubstr("secret GH"));
    EXPECT_EQ(events("box", "secret").at(0)["hosts"], Json::array({"api.example.test"}));
    const Json row = json({"secret", "ls", "--json"}).at(0);
    EXPECT_EQ(row["last_used"]["sandbox"], "box");
    EXPECT_EQ(row["last_used"]["host"], "api.example.test");

    const std::string placeholder = inside("printf %s $GH").out;
    EXPECT_THAT(placeholder, testing::MatchesRegex("ghp_[A-Za-z0-9]{36}"));
    EXPECT_NE(placeholder, value);
    succeed({"daemon", "stop"});
    const std::string elsewhere = R"(curl -sS -H "Authorization: Bearer $GH" https://docs.example.test/)";
    EXPECT_NE(inside(elsewhere, {"--rm", "--no-ask"}).status, 0);
    EXPECT_EQ(inside(elsewhere, {"--rm", "--allow", "docs.example.test"}).out, "hello");
    EXPECT_EQ(lastAuthorization(), "Bearer " + placeholder);
}

TEST_F(SecretUse, TheValueIsNowhereInTheSandboxTheStateOrAnyProcess)
{
    declare("env:MY_PAT", "[env]\npass = ['*']");
    environment["COPY"] = std::string("token ") + value;
    succeed({"run", "--name", "box", "--detach", "--", "sh", "-c", "sleep 1000; :", value});
    const auto seen = inBox(std::string(fetch) + "echo; env; cat /proc/[0-9]*/cmdline /run/paddock/*.jsonl");
    EXPECT_EQ(lastAuthorization(), bearer());
    EXPECT_THAT(seen.out, HasSubstr("COPY=token ghp_"));
    EXPECT_THAT(seen.out, Not(HasSubstr(value)));

    // The search itself must not put the value into a process.
    environment.erase("MY_PAT");
    environment.erase("COPY");
    const auto search = "grep -rlasFf " + home.write("needle", value) +
                        " $PADDOCK_HOME /proc/[0-9]*/cmdline /proc/[0-9]*/environ";
    EXPECT_THAT(succeed({"secret", "ls"}) + succeed({"ls", "--json"}), Not(HasSubstr(value)));
    EXPECT_EQ(outside(search).out, "");
    succeed({"daemon", "stop"});
    const auto control = paddockHome.write("control", value);
    EXPECT_EQ(outside(search).out, control + '\n');
}

TEST_F(SecretUse, ACommandsValueAmongTheArgumentsIsNotStoredWhileItIsBeingRead)
{
    environment.erase("MY_PAT");
    const auto needle = home.write("needle", value);
    declare("command:touch reading; until test -e go; do sleep 0.05; done; cat needle");
    auto starting = start({"run", "--name", "slow-to-start", "--", "/bin/echo", value});
    ASSERT_TRUE(eventually([&] { return home.has("reading"); }));
    ASSERT_TRUE(eventually([&] { return !outside("grep -rlas slow-to-start $PADDOCK_HOME").out.empty(); }));
    const auto search = "grep -rlasFf " + needle + " $PADDOCK_HOME";
    EXPECT_EQ(outside(search).out, "");
    home.write("go", "");
    EXPECT_THAT(starting.finish().out, testing::AllOf(HasSubstr("ghp_"), Not(HasSubstr(value))));
    succeed({"daemon", "stop"});
    EXPECT_EQ(outside(search).out, "");
    EXPECT_EQ(listed("slow-to-start")["command"], Json::array({"/bin/echo", "[secret:GH]"}));
}

TEST_F(SecretUse, ItIsNotPutIntoAnAddressThatItsHostMightCall)
{
    declare();
    const auto ran =
        inside(R"(curl -sS -H "Authorization: Bearer $GH" -H "X-Callback: https://other.test/$GH" \
        "https://api.example.test/?hook=https%3A%2F%2Fother.test%2F$GH&&key=$GH&dir=a/b" >&2; printf %s $GH)");
    ASSERT_EQ(lastAuthorization(), bearer()) << ran;
    const Json seen = server.requests().back();
    EXPECT_EQ(seen["headers"]["x-callback"], "https://other.test/" + ran.out);
    EXPECT_EQ(seen["path"], "/?hook=https%3A%2F%2Fother.test%2F" + ran.out + "&&key=" + value + "&dir=a/b");
}

TEST_F(SecretUse, NewCommandsTrustTheGateAfterARunsFirstHttpRule)
{
    paddockHome.write("config/paddock.toml", "");
    succeed({"run", "--name", "box", "--detach", "--no-ask"});
    EXPECT_NE(inBox("curl -sS https://api.example.test/").status, 0);
    paddockHome.write("config/paddock.toml",
                      "[[network.http]]\nhost = 'api.example.test'\naction = 'mock'\nbody = 'pretend'");
    EXPECT_TRUE(eventually([&] { return inBox("curl -sS https://api.example.test/").out == "pretend"; }));
}

TEST_F(SecretUse, ARestartTakesItFromItsOwnCallerOrNamesIt)
{
    declare();
    succeed({"run", "--name", "box", "--", "true"});
    environment.erase("MY_PAT");
    const auto refused = inBox(fetch);
    EXPECT_EQ(refused.status, 125);
    EXPECT_THAT(refused.err, HasSubstr("the secret GH needs your variable MY_PAT"));
    environment["MY_PAT"] = "another-value-altogether";
    EXPECT_EQ(inBox(fetch).out, "hello");
    EXPECT_EQ(lastAuthorization(), "Bearer another-value-altogether");
}

TEST_F(SecretUse, AnOptionalOneThatIsMissingAllowsNothing)
{
    declare("env:ABSENT", "optional = true");
    const auto ran = inside("echo [$GH]; curl -sS https://api.example.test/", {"--rm", "--no-ask"});
    EXPECT_EQ(ran.out, "[]\n");
    EXPECT_TRUE(server.requests().empty());
    environment["ABSENT"] = value;
    EXPECT_EQ(inside(fetch, {"--rm", "--no-ask"}).out, "hello");
}

TEST_F(SecretUse, ARepositorysCommandRunsOnlyOnceTrustedAndNotInTheProject)
{
    setPolicy({});
    project.write("paddock.toml", "[[secrets]]\nenv = 'GH'\nhosts = ['api.example.test']\n"
                                  "from = 'command:touch ran; echo $MY_PAT'");
    EXPECT_EQ(inside(fetch).status, 125);
    succeed({"secret", "ls"});
    EXPECT_FALSE(home.has("ran"));
    const auto trusted = paddock({"trust"});
    EXPECT_THAT(trusted.out + trusted.err, HasSubstr("runs on your computer"));
    EXPECT_EQ(inside(fetch).out, "hello");
    EXPECT_EQ(lastAuthorization(), bearer());
    EXPECT_TRUE(home.has("ran"));
}

TEST_F(SecretUse, ItStopsWorkingWhenItExpires)
{
    declare("env:MY_PAT", "expires = '1ms'");
    succeed({"run", "--name", "box", "--detach"});
    ASSERT_TRUE(
        eventually([&] { return json({"secret", "ls", "--json"})[0]["sandboxes"][0]["expired"] == true; }));
    inBox(fetch);
    EXPECT_NE(lastAuthorization(), bearer());

    declare("env:MY_PAT", "expires = '2020-01-31'");
    const auto past = inside("echo [$GH]");
    EXPECT_EQ(past.out, "[]\n");
    EXPECT_THAT(past.err, HasSubstr("GH expired on 2020-01-31"));
    declare("env:MY_PAT", "expires = '1h'");
    inside(fetch);
    EXPECT_EQ(lastAuthorization(), bearer());
}

TEST_F(SecretUse, ARunningSandboxLosesOneThatThePolicyDrops)
{
    declare();
    succeed({"run", "--name", "box", "--detach", "--no-ask"});
    EXPECT_EQ(inBox(fetch).out, "hello");
    setPolicy({});
    ASSERT_TRUE(eventually([&] { return listed("box")["secrets"].empty(); }));
    EXPECT_NE(inBox(fetch).status, 0);
    EXPECT_EQ(server.requests().size(), 1);
}

TEST_F(SecretUse, APlainOneIsReadableAndSaysSo)
{
    setPolicy("[[secrets]]\nenv = 'DB'\nfrom = 'env:MY_PAT'\nplain = true");
    const auto ran = inside("/bin/echo $DB", {"--name", "box"});
    EXPECT_EQ(ran.out, std::string(value) + '\n');
    EXPECT_THAT(ran.err, HasSubstr("DB is a plain secret"));
    EXPECT_THAT(succeed({"secret", "ls"}), HasSubstr("plain: the sandbox reads it"));
    EXPECT_EQ(events("box", "exec").back()["argv"].back(), "[secret:MY_PAT]");
}

TEST_F(SecretUse, ProgramsTrustTheGateEvenWithAnEmptyEnvironment)
{
    declare();
    const auto ran =
        inside("env -i curl -sS https://api.example.test/ && python3 -c \"import urllib.request as r; "
               "print(r.urlopen('https://api.example.test/').read().decode())\"");
    EXPECT_EQ(ran.out, "hellohello\n") << ran;
    paddockHome.write("config/paddock.toml", "");
    EXPECT_EQ(inside("echo $SSL_CERT_FILE").out, "\n");
}

TEST_F(SecretUse, TheKeyringKeepsAValueUntilItIsRemoved)
{
    environment.erase("MY_PAT");
    environment["DBUS_SESSION_BUS_ADDRESS"] = "unix:path=" + home.path("no-bus");
    EXPECT_THAT(paddock({"secret", "set", "github"}, value).err, HasSubstr("start and unlock"));
    const DesktopKeyring keyring;
    environment["DBUS_SESSION_BUS_ADDRESS"] = keyring.address();
    declare("keyring:github");
    EXPECT_THAT(inside(fetch).err, HasSubstr("paddock secret set github"));
    EXPECT_EQ(paddock({"secret", "set", "github", "typed-here"}).status, 2);
    EXPECT_THAT(paddock({"secret", "set", "github"}, "\n").err, HasSubstr("empty"));
    EXPECT_THAT(paddock({"secret", "set", "github"}, std::string(20000, 'a')).err, HasSubstr("16 kB"));

    auto typing = start({"secret", "set", "github"}, Running::Streams::Terminal);
    typing.await("not shown");
    typing.type(std::string(value) + '\n');
    typing.await("stored");
    EXPECT_THAT(typing.finish().out, Not(HasSubstr(value)));
    EXPECT_EQ(json({"secret", "ls", "--json"}).at(0)["stored"], true);
    EXPECT_EQ(inside(fetch).out, "hello");
    EXPECT_EQ(lastAuthorization(), bearer());
    EXPECT_EQ(outside("grep -rlasFf " + home.write("needle", value) + " $PADDOCK_HOME").out, "");

    succeed({"secret", "rm", "github"});
    EXPECT_EQ(inside(fetch).status, 125);
    EXPECT_THAT(paddock({"secret", "rm", "github"}).err, HasSubstr("has no secret"));
}

TEST_F(SecretUse, APastedKeyOfAnAgentIsASecretWithOrWithoutAKeyring)
{
    environment.erase("MY_PAT");
    environment["DBUS_SESSION_BUS_ADDRESS"] = "unix:path=" + home.path("no-bus");
    setPolicy({});
    paddockHome.write("config/agents/mine.toml",
                      "name = 'Mine'\ncommand = ['sh']\nrun.task = ['-c', '{task}']\n"
                      "keys = [{ env = 'GH', hosts = ['api.example.test'] }]\n");
    const auto paste = [&] {
        return must(connectApi().call("secret.set", {{"context", {{"cwd", "/"}, {"env", environment}}},
                                                     {"name", "agent/GH"},
                                                     {"value", value},
                                                     {"or_memory", true}}))["in_memory"];
    };
    const auto work = [&](const std::string& script) {
        return paddock({"run", "--no-ask", "--agent", "mine", "--task", script}).out;
    };
    const auto expectHiddenButUsed = [&] {
        EXPECT_THAT(work(std::string("env; touch kept; ") + fetch),
                    testing::AllOf(HasSubstr("GH=ghp_"), HasSubstr("hello"), Not(HasSubstr(value))));
        EXPECT_EQ(lastAuthorization(), bearer());
        EXPECT_EQ(outside("grep -rlasFf " + home.write("needle", value) + " $PADDOCK_HOME").out, "");
    };
    EXPECT_EQ(paste(), true);
    expectHiddenButUsed();
    EXPECT_EQ(inside("echo [$GH]").out, "[]\n") << "only an agent that takes that key gets it";

    environment["GH"] = "from-the-callers-variable";
    work(fetch);
    EXPECT_EQ(lastAuthorization(), "Bearer from-the-callers-variable");
    environment.erase("GH");
    for (const char* policy :
         {"env.pass = ['GH']", "secrets = [{ env = 'GH', plain = true, optional = true }]"}) {
        setPolicy(policy);
        EXPECT_EQ(work("echo [$GH]"), "[]\n") << policy;
    }

    setPolicy("env.pass = ['G*']");
    expectHiddenButUsed();

    succeed({"daemon", "stop"});
    EXPECT_EQ(work("echo [$GH]"), "[]\n");
    const DesktopKeyring keyring;
    environment["DBUS_SESSION_BUS_ADDRESS"] = keyring.address();
    EXPECT_EQ(paste(), false);
    succeed({"daemon", "stop"});
    expectHiddenButUsed();
    succeed({"secret", "rm", "agent/GH"});
    EXPECT_EQ(work("echo [$GH]"), "[]\n");
}

TEST_F(SecretUse, OneOnRequestWorksFromTheYesUntilItIsRevoked)
{
    declare("command:touch ran; echo $MY_PAT", "ask = true");
    succeed({"run", "--name", "box", "--detach", "--hold", "1m"});
    EXPECT_EQ(inBox("echo [$GH]").out, "[]\n");
    EXPECT_THAT(inBox("paddock-ask secret GH docs.example.test --reason x").err, HasSubstr("may go only to"));
    auto asking = start({"exec", "box", "--", "sh", "-c",
                         std::string("eval \"$(paddock-ask secret GH --reason push)\"; ") + fetch});
    const Json request = awaitRequest();
    EXPECT_EQ(request["kind"], "secret");
    EXPECT_EQ(request["target"], "GH");
    EXPECT_FALSE(home.has("ran"));
    succeed({"approve", request["id"], "--for", "run"});
    const auto asked = asking.finish();
    EXPECT_EQ(asked.out, "hello") << asked;
    EXPECT_EQ(lastAuthorization(), bearer());

    const auto placeholder = inBox("printf %s $GH").out;
    succeed({"revoke", request["id"]});
    EXPECT_EQ(inBox("echo [$GH]").out, "[]\n");
    auto after = start({"exec", "box", "--", "sh", "-c", "GH=" + placeholder + "; " + fetch});
    const Json forHost = awaitRequest();
    EXPECT_EQ(forHost["kind"], "host");
    succeed({"approve", forHost["id"], "--for", "run"});
    after.finish();
    EXPECT_EQ(lastAuthorization(), "Bearer " + placeholder);
}

TEST_F(SecretUse, OneThatNoPolicyNamesNeedsItsHostsAndASecondYes)
{
    succeed({"run", "--name", "box", "--detach"});
    EXPECT_THAT(inBox("paddock-ask secret MY_PAT --reason x").err, HasSubstr("name the hosts"));
    EXPECT_THAT(inBox("paddock-ask secret MY_PAT '*.example.test' --reason x").err, HasSubstr("wildcard"));
    const std::string script =
        "eval \"$(paddock-ask secret MY_PAT api.example.test --reason x)\"; echo $MY_PAT; "
        "grep -c BEGIN $NODE_EXTRA_CA_CERTS";
    auto asking = start({"exec", "box", "--", "sh", "-c", script});
    const Json request = awaitRequest();
    EXPECT_EQ(request["target"], "MY_PAT at api.example.test");
    EXPECT_NE(paddock({"approve", request["id"]}).status, 0);
    must(connectApi().call("request.approve", {{"id", request["id"]}, {"confirm", true}}));
    const auto asked = asking.finish();
    EXPECT_THAT(asked.out, testing::MatchesRegex("ghp_[A-Za-z0-9]{36}\n1\n")) << asked;
    EXPECT_THAT(asked.out, Not(HasSubstr(value)));
}

} // namespace
} // namespace paddock::test
