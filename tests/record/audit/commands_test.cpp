#include "tests/support/cli/cli_test.h"

namespace paddock::test {

using testing::HasSubstr;
using testing::Not;

class CommandRules : public CliTest {
protected:
    void trust(const std::string& commands) const
    {
        project.write("paddock.toml", "[commands]\n" + commands);
        succeed({"trust"});
    }
    void startBox(const std::string& commands) const
    {
        trust(commands);
        succeed({"run", "--detach", "--name", "box"});
    }
    Running shell(const std::string& script) const
    {
        return start({"exec", "box", "--", "sh", "-c", script});
    }
};

TEST_F(CommandRules, AnAskedCommandWaitsAloneAndThenGoesOn)
{
    commitAll();
    startBox("ask = ['git push']");
    Running pushing =
        shell("git init -q --bare /tmp/far && /usr/bin/git -C . push -q /tmp/far HEAD:refs/heads/x");
    const Json request = awaitRequest();
    EXPECT_EQ(request["kind"], "command");
    EXPECT_THAT(request["target"].get<std::string>(), testing::StartsWith("git -C . push"));
    EXPECT_THAT(request["ancestry"].dump(), HasSubstr("sh -c"));
    EXPECT_EQ(shell("git log --grep push; git -C /tmp/far branch; echo others").finish().out, "others\n");
    succeed({"approve", request["id"]});
    EXPECT_EQ(pushing.finish().status, 0);
    EXPECT_EQ(shell("git -C /tmp/far branch").finish().out, "  x\n");
    EXPECT_EQ(events("box", "request").size(), 1U);
    EXPECT_EQ(events("box", "command").at(1)["verdict"], "allow");
}

TEST_F(CommandRules, ADenialAsksOnceAndTellsTheProgramWhy)
{
    environment["PATH"] = "/nowhere:/usr/bin:/bin:" + environment["PATH"];
    startBox("ask = ['touch']");
    // Python goes on along PATH after any error.
    Running touching = shell("python3 -c 'import os; os.execvp(\"touch\", [\"touch\", \"made\"])'");
    auto api = connectApi();
    must(api.call("request.deny", {{"id", awaitRequest()["id"]}, {"note", "use the Makefile"}}));
    const Outcome outcome = touching.finish();
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err,
                HasSubstr("`touch made` was denied (you, once, with the note: use the Makefile)"));
    EXPECT_EQ(events("box", "request").size(), 1U);
    EXPECT_EQ(shell("ls").finish().out, "paddock.toml\n");
}

TEST_F(CommandRules, AnAllowListRunsOnlyItsProgramsAndPaddockAsk)
{
    trust("default = 'deny'\nallow = ['bash', 'ls']");
    const Outcome outcome = inside("ls; cat paddock.toml 2>&1; paddock-ask denied", {"--name", "box"});
    EXPECT_THAT(outcome.out, testing::StartsWith("paddock.toml\npaddock: the command `cat paddock.toml` was "
                                                 "denied (default: deny)"));
    EXPECT_THAT(outcome.out, Not(HasSubstr("[commands]")));
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(events("box", "command").size(), 1U);
    EXPECT_THAT(Json(events("box", "exec")).dump(), Not(HasSubstr("/cat")));

    const Outcome direct = paddock({"run", "--rm", "--", "cat", "paddock.toml"});
    EXPECT_EQ(direct.status, 126);
    EXPECT_THAT(direct.err, HasSubstr("denied cat paddock.toml (default: deny)"));
}

TEST_F(CommandRules, AFirstCommandThatWaitsSaysSo)
{
    trust("ask = ['echo']");
    Running running = start({"run", "--rm", "--", "echo", "ran"}, Running::Streams::Terminal);
    running.await("wants to run echo ran");
    succeed({"approve", awaitRequest()["id"]});
    running.await("ran");
    EXPECT_EQ(running.finish().status, 0);
}

TEST_F(CommandRules, ExecSaysWhichRuleDeniedItsCommand)
{
    startBox("deny = ['touch']");
    const Outcome outcome = paddock({"exec", "box", "--", "touch", "a"});
    EXPECT_EQ(outcome.status, 126);
    EXPECT_THAT(outcome.err, HasSubstr("denied touch a (deny touch"));
    const Json result = Json::parse(paddock({"exec", "box", "--json", "--", "touch", "a"}).out);
    EXPECT_EQ(result["error"]["type"], "denied");
    EXPECT_EQ(result["denials"][0]["target"], "touch a");
}

TEST_F(CommandRules, ALastingYesCoversItsArgumentsOrTheWholeRule)
{
    startBox("ask = ['touch']");
    auto api = connectApi();
    Running first = shell("touch a; touch a; touch b; touch c");
    succeed({"approve", awaitRequest()["id"], "--for", "run"});
    const Json second = awaitRequest();
    EXPECT_EQ(second["target"], "touch b");
    must(api.call("request.approve", {{"id", second["id"]}, {"scope", "run"}, {"choice", "any"}}));
    EXPECT_EQ(first.finish().status, 0);
    EXPECT_EQ(events("box", "request").size(), 2U);
}

TEST_F(CommandRules, AProgramThatIsKilledStopsWaitingAndAStopIsNotHeldUp)
{
    startBox("ask = ['touch']");
    Running killing = shell("touch a & read line; kill -9 $!; wait");
    awaitRequest();
    killing.finish("go\n");
    ASSERT_TRUE(eventually([&] { return listed("box")["waiting"] == 0; }));
    const Running held = shell("touch b");
    awaitRequest();
    succeed({"stop", "box"});
    EXPECT_EQ(json({"diff", "box", "--json"}), Json::array());
}

TEST_F(CommandRules, RulesChangeWhileItRuns)
{
    startBox("");
    EXPECT_EQ(shell("id").finish().status, 0);
    trust("deny = ['id']");
    EXPECT_THAT(shell("ln -s /usr/bin/id /tmp/other; /tmp/other").finish().err,
                HasSubstr("was denied (deny id"));
    trust("");
    EXPECT_EQ(shell("id").finish().status, 0);
}

TEST_F(CommandRules, ALongCommandLineIsStillMatched)
{
    trust("deny = ['git push']");
    const std::string padding = "git -c a.b=$(printf %50000s | tr ' ' x) ";
    EXPECT_THAT(inside(padding + "push").err, HasSubstr("was denied"));
    EXPECT_EQ(inside(padding + "version").status, 0);
}

} // namespace paddock::test
