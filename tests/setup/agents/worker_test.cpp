#include "core/base/sys/files.h"
#include "tests/setup/agents/stand_in.h"
#include "tests/support/world/scripted_worker.h"

namespace paddock::test {
namespace {

/// A copy of the programs, in which a script stands in the worker's place and counts its starts.
class HomeWorkers : public StandInTest, protected ScriptedWorker {
protected:
    HomeWorkers()
    {
        for (const char* name :
             {"paddock", "paddockd", "paddock-helper", "paddock-init", "paddock-keeper", "paddock-runner"})
            EXPECT_EQ(outside("cp " + program(name) + ' ' + programs.path()).status, 0);
        mendWorker();
        EXPECT_EQ(outside(programs.path("paddock") + " ls").status, 0);
    }

    const std::string signIn = R"(echo '{"primaryApiKey": "first", "other": 1}' > ~/.claude.json)";
};

TEST_F(HomeWorkers, APlainRunNeedsNoneEvenWithALoginAndAnIdleSandboxKeepsNone)
{
    EXPECT_EQ(inside("true").status, 0);
    EXPECT_EQ(starts(), 0U);

    EXPECT_EQ(inside(signIn).status, 0);
    EXPECT_THAT(inside("cat ~/.claude.json").out, HasSubstr("first"));
    EXPECT_GT(starts(), 0U);
    mendWorker();
    EXPECT_THAT(inside("cat ~/.claude.json").out, HasSubstr("first"));
    EXPECT_EQ(starts(), 0U);

    succeed({"run", "--detach", "--name", "box"});
    succeed({"exec", "box", "--", "sh", "-c", "echo new > file"});
    EXPECT_THAT(succeed({"diff", "box"}), HasSubstr("+new"));
    EXPECT_GT(starts(), 0U);
    EXPECT_TRUE(eventually([&] { return outside("pgrep paddock-worker").status == 1; }));
}

TEST_F(HomeWorkers, ADeadOneStopsAStartAndLosesNoLogin)
{
    EXPECT_EQ(inside(signIn, {"--name", "box"}).status, 0);
    succeed({"exec", "box", "--", "true"});
    breakWorker();
    succeed({"exec", "box", "--", "sh", "-c", "sed -i s/first/second/ ~/.claude.json"});
    EXPECT_THAT(paddock({"agents", "home", "--list", "box"}).err, HasSubstr("paddock-worker"));
    succeed({"stop", "box"});
    EXPECT_THAT(paddock({"exec", "box", "--", "true"}).err,
                HasSubstr("exchanging the login in ~/.claude.json"));

    mendWorker();
    succeed({"exec", "box", "--", "true"});
    EXPECT_THAT(inside("cat ~/.claude.json").out, HasSubstr("second"));
}

TEST_F(HomeWorkers, OneThatHangsHoldsUpOnlyTheCommandThatNeedsIt)
{
    EXPECT_EQ(inside(signIn).status, 0);
    succeed({"run", "--detach", "--name", "box"});
    replaceWorker("until test -e " + programs.path("go") + "; do sleep 0.05; done; exec " +
                  program("paddock-worker"));
    // Nothing watches the project's copy, so the next command is the first to meet the change.
    ASSERT_EQ(outside("sed -i s/first/second/ $PADDOCK_HOME/state/projects/*/logins/*").status, 0);
    Running waiting = start({"exec", "box", "--", "sh", "-c", "cat ~/.claude.json"});
    ASSERT_TRUE(eventually([&] { return starts() > 0; }));
    EXPECT_EQ(listed("box")["state"], "running");
    programs.write("go", "");
    EXPECT_THAT(waiting.finish().out, HasSubstr("second"));
}

TEST_F(HomeWorkers, NoAgentStartsWithoutItsSettings)
{
    breakWorker();
    const Outcome refused = withClaude("echo ran");
    EXPECT_EQ(refused.out, "");
    EXPECT_THAT(refused.err, HasSubstr("paddock-worker"));
    mendWorker();
    EXPECT_EQ(withClaude("echo ran").out, "ran\n");
}

TEST(Programs, OnlyTheWorkersImportTheLibrariesParsers)
{
    const auto imports = [](const char* name, const std::string& symbol) {
        return must(sys::readFile(program(name), 1 << 30)).contains('\0' + symbol + '\0');
    };
    for (const char* symbol : {"git_diff_buffers", "git_merge_file", "git_patch_from_buffers"}) {
        EXPECT_TRUE(imports("paddock-worker", symbol)) << symbol;
        EXPECT_FALSE(imports("paddockd", symbol)) << symbol;
    }
}

} // namespace
} // namespace paddock::test
