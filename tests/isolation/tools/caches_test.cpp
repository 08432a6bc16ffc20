#include "tests/isolation/tools/tools_test.h"

namespace paddock::test {

class Caches : public ToolsTest {
protected:
    Caches()
    {
        home.write(".cache/pip/index", "host 1\n");
        home.write(".cache/pip/lock", "");
        home.write(".cache/pip/packages/old/code", "old\n");
    }

    /// Starts the sandbox "box" again, for one script.
    std::string again(const std::string& script) const
    {
        std::string output = succeed({"exec", "box", "--", "bash", "-c", strict + script});
        succeed({"stop", "box"});
        return output;
    }
};

TEST_F(Caches, AreWarmAndLeaveTheHostsUnchanged)
{
    const std::string before = describeTree(home.path());
    EXPECT_EQ(inSandbox("cd ~/.cache/pip; cat index; echo 0 > count; rm -r packages/old", {"--name", "box"}),
              "host 1\n");
    // Each start follows the end of the last at once, while that one's mounts may still be there.
    for (int run = 1; run <= 5; ++run)
        EXPECT_EQ(again("cd ~/.cache/pip; echo $(($(cat count) + 1)) > next; mv next count; cat count"),
                  std::to_string(run) + "\n");
    succeed({"daemon", "stop"});
    EXPECT_EQ(again("cat ~/.cache/pip/count"), "5\n");
    EXPECT_EQ(describeTree(home.path()), before);
}

TEST_F(Caches, AHookManagerFindsItsHooks)
{
    home.write(".cache/pre-commit/repo1/hook", "checked\n");
    home.write(".cache/unknown/file", "");
    EXPECT_EQ(inSandbox("cat ~/.cache/pre-commit/repo1/hook; test ! -e ~/.cache/unknown"), "checked\n");
}

TEST_F(Caches, LocksWorkAndTwoSandboxesDoNotMeet)
{
    Running first =
        paused("cd ~/.cache/pip; exec 9>>lock; flock 9; flock -n lock true || echo held; echo first > index",
               "cat index");
    EXPECT_EQ(inSandbox("cd ~/.cache/pip; flock -n lock cat index; echo second > index"), "host 1\n");
    onHost("flock -n ~/.cache/pip/lock true");
    EXPECT_EQ(outputOf(first.finish("\n")), "held\nready\nfirst\n");
}

TEST_F(Caches, WhatTheHostChangesBetweenRunsWins)
{
    home.write(".cache/pip/cleaned/a", "");
    home.write(".cache/pip/deleted", "");
    inSandbox(R"(cd ~/.cache/pip; echo stale > index; rm -r cleaned deleted; mkdir cleaned packages/own
        echo own > packages/own/code; touch packages/old/compiled; chmod 555 packages/old)",
              {"--name", "box"});
    succeed({"agents", "home", "--keep", "box"});
    onHost("cd ~/.cache/pip; echo host 2 > new; mv new index; touch cleaned/b; rm -r packages/old");
    const std::string look = "cd ~/.cache/pip; cat index; find . -type f | sort";
    const std::string found =
        "host 2\n./cleaned/a\n./cleaned/b\n./deleted\n./index\n./lock\n./packages/own/code\n";
    EXPECT_EQ(inSandbox(look), found);
    EXPECT_EQ(again(look), found);

    onHost("rm -r ~/.cache");
    inKeptHome("mkdir -p ~/.cache/pip; echo own > ~/.cache/pip/index");
    EXPECT_EQ(inSandbox("cat ~/.cache/pip/index"), "own\n");
}

TEST_F(Caches, ALayerThatACrashMayHaveTornIsDropped)
{
    home.mkdir(".local/lib");
    inSandbox("echo torn > ~/.cache/pip/index; echo installed > ~/.local/lib/own", {"--name", "box"});
    EXPECT_EQ(again("cat ~/.cache/pip/index"), "torn\n");
    succeed({"daemon", "stop"});
    onHost("grep -x synced $PADDOCK_HOME/state/workspaces/sandboxes/*/caches/0/stamp; "
           "echo an earlier boot > $PADDOCK_HOME/state/workspaces/sandboxes/*/caches/0/stamp");
    EXPECT_EQ(again("cat ~/.cache/pip/index ~/.local/lib/own"), "host 1\ninstalled\n");
}

} // namespace paddock::test
