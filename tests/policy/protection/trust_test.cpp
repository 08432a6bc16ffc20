#include "tests/policy/protection/policy_test.h"
#include "tests/support/cli/mock_server.h"

namespace paddock::test {

using testing::HasSubstr;
using Trust = PolicyTest;

TEST_F(Trust, ARepositorysFileCountsOnlyAsItWasTrusted)
{
    const MockServer server(publicAddress, 80, "reached");
    const Words run{"run", "--no-ask", "--", "curl", "-s", "docs.example.test"};
    project.write("paddock.toml", "[network]\nallow = [\"docs.example.test\"]\n");
    const Outcome untrusted = paddock(run);
    EXPECT_EQ(untrusted.status, 125);
    EXPECT_THAT(untrusted.err, HasSubstr("paddock trust"));
    EXPECT_THAT(succeed({"trust", "--dry-run"}), HasSubstr("not trusted yet"));
    EXPECT_EQ(paddock(run).status, 125);

    EXPECT_THAT(succeed({"trust"}), testing::ContainsRegex("! .*docs.example.test"));
    succeed({"daemon", "stop"});
    EXPECT_EQ(paddock(run).out, "reached");

    project.write("paddock.toml", "\xEF\xBB\xBF[network]\r\nallow = [\"docs.example.test\"]\r\n");
    EXPECT_EQ(paddock(run).out, "reached");

    project.write("paddock.toml", "[network]\nallow = [\"HTTP://Api.Example.test/path\"]\n");
    EXPECT_THAT(paddock(run).err, HasSubstr("has changed since"));
    EXPECT_THAT(succeed({"trust"}),
                testing::ContainsRegex("New since.*api.example.test.*Gone since.*docs.example.test"));
    EXPECT_EQ(paddock(run).out, "");
    EXPECT_EQ(inside("curl -s api.example.test").out, "reached");
}

TEST_F(Trust, DeletingTheFileEndsItsGrantsButNotItsRestrictions)
{
    project.write("notes", "private");
    trust("[files]\nhide = [\"notes\"]\n[env]\nset = { GIVEN = \"yes\" }\n");
    const std::string script = "echo -n $GIVEN; cat notes";
    EXPECT_EQ(inside(script).out, "yes");
    ASSERT_EQ(outside("rm paddock.toml").status, 0);
    const Outcome gone = inside(script);
    EXPECT_EQ(gone.out, "");
    EXPECT_THAT(gone.err, HasSubstr("is gone"));
    EXPECT_THAT(succeed({"trust"}), testing::ContainsRegex("Gone since.*notes"));
    EXPECT_EQ(inside(script).out, "private");
}

TEST_F(Trust, WhatIsTrustedIsWhatWasShown)
{
    project.write("paddock.toml", "version = 1\n");
    auto api = connectApi();
    const Json context{{"cwd", project.path()}, {"env", environment}};
    const Json shown = must(api.call("policy.inspect", {{"context", context}}));
    project.write("paddock.toml", "[network]\ndefault = \"log\"\n");
    EXPECT_EQ(errorOf(api.call("policy.trust", {{"context", context}, {"digest", shown["digest"]}})).code(),
              Error::Code::Conflict);
    project.write("paddock.toml", "version = 1\n");
    must(api.call("policy.trust", {{"context", context}, {"digest", shown["digest"]}}));
    EXPECT_EQ(inside("true").status, 0);
}

TEST_F(Trust, AnAgentCannotGrantItselfAnything)
{
    const MockServer server(publicAddress, 80, "reached");
    ASSERT_EQ(inside(R"(printf '[network]\ndefault = "log"\n' > paddock.toml)", {"--name", "box", "--no-ask"})
                  .status,
              0);
    const Words fetch{"exec", "box", "--", "curl", "-s", "docs.example.test"};
    EXPECT_EQ(paddock(fetch).out, "");
    succeed({"stop", "box"});
    succeed({"export", "box", "paddock.toml"});
    EXPECT_THAT(paddock(fetch).err, HasSubstr("not trusted"));
    EXPECT_EQ(listed("box")["state"], "stopped");
    succeed({"trust"});
    EXPECT_EQ(paddock(fetch).out, "reached");
}

TEST_F(Trust, AMistakeNamesItsLineAndStartsNothing)
{
    project.write("paddock.toml", "\n[network]\nalow = []\n");
    const Outcome outcome = inside("echo ran");
    EXPECT_EQ(outcome.status, 125);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, testing::ContainsRegex("paddock.toml:3: .*network.allow"));
}

TEST_F(Trust, ExplainSaysWhereEachRuleCameFrom)
{
    const MockServer server(publicAddress, 80, "reached");
    trust("[network]\nallow = [\"*.example.test\"]\n[limits]\nmemory = \"1G\"\n");
    const std::string global =
        paddockHome.write("config/paddock.toml", "[network]\ndeny = [\"api.example.test\"]\n");
    const std::string mine = json({"policy", "explain", "--json"})["files"][2]["path"];
    paddockHome.write(mine.substr(paddockHome.path().size() + 1), "[limits]\nmemory = \"2G\"\n");

    std::map<std::string, std::string> origins;
    for (const Json answer = json({"policy", "explain", "--json"}); const Json& row : answer["rows"])
        origins[row["key"]] = row["origin"];
    EXPECT_EQ(origins["network.allow"], project.path("paddock.toml:2"));
    EXPECT_EQ(origins["network.deny"], global + ":2");
    EXPECT_EQ(origins["limits.memory"], mine + ":2");
    EXPECT_EQ(origins["limits.disk"], "default for this machine");

    EXPECT_EQ(inside("curl -s docs.example.test api.example.test", {"--name", "box"}).out, "reached");
    EXPECT_EQ(listed("box")["limits"]["memory"], 2LL << 30);
}

TEST_F(Trust, TheProjectsAgentRunsWhenNoCommandIsGiven)
{
    home.write("bin/claude", "#!/bin/sh\necho a stand-in agent\n", 0755);
    environment["PATH"] = home.path("bin") + ':' + environment["PATH"];
    EXPECT_EQ(paddock({"run"}, "echo a shell").out, "a shell\n");
    trust("agent = \"claude\"\n");
    EXPECT_EQ(paddock({"run"}).out, "a stand-in agent\n");
    EXPECT_EQ(paddock({"run", "--agent", "shell"}, "echo a shell").out, "a shell\n");
}

} // namespace paddock::test
