#include "tests/files/export/holding_back_test.h"

#include <algorithm>

namespace paddock::test {
namespace {

class IgnoredByGit : public HoldingBackTest {
protected:
    void SetUp() override
    {
        host("echo 1 > a; echo '*.out' > ~/rules; printf '[core]\\nexcludesFile = ~/rules\\n' > ~/settings");
        commitAll();
    }

    void expectRuleApplies()
    {
        ASSERT_EQ(host("git check-ignore x.out"), "x.out\n");
        begin("echo 1 > x.out; echo 2 > kept");
        // The daemon has only what the workspace stored.
        succeed({"daemon", "stop"});
        EXPECT_THAT(held(), ElementsAre("x.out ignored"));
        EXPECT_EQ(agent("git check-ignore x.out"), "x.out\n");
        EXPECT_THAT(exportPlainly(), ElementsAre("kept"));
    }
};

TEST_F(IgnoredByGit, InAnotherConfigurationFolder)
{
    environment["XDG_CONFIG_HOME"] = home.path("elsewhere");
    home.write("elsewhere/git/ignore", "*.out\n");
    expectRuleApplies();
}

TEST_F(IgnoredByGit, InAnotherGlobalFile)
{
    environment["GIT_CONFIG_GLOBAL"] = home.path("settings");
    expectRuleApplies();
}

TEST_F(IgnoredByGit, InTheSystemsFile)
{
    environment["GIT_CONFIG_SYSTEM"] = home.path("settings");
    expectRuleApplies();
}

TEST_F(IgnoredByGit, InVariables)
{
    environment.insert({{"GIT_CONFIG_COUNT", "2"},
                        {"GIT_CONFIG_KEY_0", "http.extraHeader"},
                        {"GIT_CONFIG_VALUE_0", "Authorization: made-up-token"},
                        {"GIT_CONFIG_KEY_1", "core.excludesFile"},
                        {"GIT_CONFIG_VALUE_1", home.path("rules")}});
    expectRuleApplies();
    EXPECT_EQ(
        host("grep -oE 'made-up-token|excludesFile' $(find $PADDOCK_HOME -name workspace.json 2>/dev/null)"),
        "excludesFile\n");
}

TEST_F(IgnoredByGit, BehindAConditionalInclude)
{
    host("git config --global includeIf.gitdir:$PWD/.path settings");
    expectRuleApplies();
}

TEST_F(IgnoredByGit, InTheRepositorysSettings)
{
    host("git config core.excludesFile ~/rules");
    expectRuleApplies();
}

TEST_F(IgnoredByGit, InAnyCase)
{
    host("echo '*.OUT' > .gitignore; git config core.ignoreCase true");
    expectRuleApplies();
}

TEST_F(IgnoredByGit, FollowsTheUsersLaterRulesAndEachRepositorysOwn)
{
    host("git init -q nested; git -C nested config core.excludesFile ~/rules");
    begin("touch x.out nested/x.out x.tmp; mkdir .aider.tags.cache.v4; touch .aider.tags.cache.v4/db");
    EXPECT_THAT(held(), ElementsAre(".aider.tags.cache.v4 ignored", "nested/x.out ignored"));
    host("echo x.tmp >> .git/info/exclude");
    EXPECT_THAT(exportPlainly(), ElementsAre("x.out"));
}

TEST_F(IgnoredByGit, IsNeverATrackedFile)
{
    host("echo '*.out' > .gitignore; mkdir in far; echo 1 | tee in/split.out > far/sparse.out; git add -f .;"
         "git commit -qm all; git update-index --split-index");
    begin("echo 2 >> in/split.out; echo 3 > other.out");
    host("echo 4 > later.out; git add -f later.out");
    succeed({"update", "box"});
    agent("echo 5 >> later.out");
    EXPECT_THAT(exportPlainly(), ElementsAre("in/split.out", "later.out"));

    succeed({"rm", "box", "--force"});
    host(
        "git commit -qam more; git update-index --no-split-index; git sparse-checkout set --sparse-index in");
    begin("git sparse-checkout add far; echo 2 > far/sparse.out; echo 3 > far/other.out");
    EXPECT_THAT(held(), ElementsAre("far/other.out ignored"));
}

TEST_F(IgnoredByGit, SoIsAWorktreeThatTheAgentMade)
{
    begin("git worktree add -q trees/real; echo 2 > trees/real/a; mkdir fake; cp trees/real/.git fake; touch "
          "fake/x");
    EXPECT_THAT(held(), ElementsAre("trees/real ignored"));
    EXPECT_THAT(exportPlainly(), ElementsAre("fake/x"));
    EXPECT_FALSE(project.has("trees"));
    EXPECT_EQ(paddock({"rm", "box"}).status, 3);
}

TEST_F(IgnoredByGit, NorAreOtherVersionControlFoldersExportedUnnamed)
{
    begin("mkdir -p .hg .jj/repo sub/.svn cvs; touch .hg/hgrc .jj/repo/config.toml sub/.svn/wc.db cvs/mine");
    EXPECT_THAT(exportPlainly(), ElementsAre("cvs/mine"));
    succeed({"export", "box", ".hg/hgrc"});
    EXPECT_TRUE(project.has(".hg/hgrc"));
}

class RunByGit : public HoldingBackTest {
protected:
    /// The agent changes every file of both lists.
    void expectHeld(const std::string& setUp, Words run, const Words& others)
    {
        const auto all = text::showCommand(run) + ' ' + text::showCommand(others);
        host("for f in " + all + "; do mkdir -p \"$(dirname \"$f\")\"; echo \"# $f\" > \"$f\"; done");
        commitAll();
        host(setUp);
        begin("for f in " + all + "; do echo '# changed' >> \"$f\"; done");
        std::ranges::sort(run);
        for (auto& path : run)
            path += " git-hook";
        EXPECT_EQ(held(), run);
        EXPECT_THAT(exportPlainly(), testing::UnorderedElementsAreArray(others));
    }
};

TEST_F(RunByGit, IsWhatAnySettingNames)
{
    expectHeld(
        R"sh(git config hook.lint.command 'sh lint'; git config filter.f.clean 'python3 -m tools.clean %f'
        git config diff.d.textconv '"$(git rev-parse --show-toplevel)/my tools/show"'
        git config --global merge.m.driver 'node tools/merge %A'; git config core.fsmonitor "$PWD/watch"
        git config --global alias.go '!cd tools && ./go.sh src README.md'; git config alias.all '!make all'
        git config sequence.editor './edit --config=edit.conf'; git config commit.template ./message)sh",
        {"lint", "tools/clean.py", "my tools/show", "tools/merge.js", "watch", "tools/go.sh", "Makefile",
         "edit", "edit.conf"},
        {"src/main.py", "README.md", "message", "tools/other.sh"});
}

TEST_F(RunByGit, IncludesSettingsAndHookFoldersFromEveryLevel)
{
    expectHeld(R"(git config --global core.hooksPath hooks; git config include.path ../shared.conf
        git config includeIf.onbranch:other.path ../other.conf; mkdir -p ~/.config/git
        ln -s $PWD/dotfiles/git ~/.config/git/config; printf '[alias]\nx = !./x.sh\n' >> other.conf)",
               {"hooks/pre-push", "shared.conf", "other.conf", "dotfiles/git", "x.sh"}, {"dotfiles/other"});
}

TEST_F(RunByGit, IncludesWhatHooksCall)
{
    expectHeld(R"sh(cat > .git/hooks/pre-commit <<'END'
#!/bin/sh
# unused.sh was run here once
. "$(dirname "$0")/../../scripts/first"
for check in checks/*.sh; do "$check"; done
grep -q TODO notes.md
END
        echo 'python3 "${0%/*}/second.py"' >> scripts/first; echo 'import third' >> scripts/second.py
        ln -s ../../scripts/linked .git/hooks/pre-push; echo ./sample.sh > .git/hooks/update.sample)sh",
               {"scripts/first", "scripts/second.py", "scripts/third.py", "scripts/linked", "checks/one.sh"},
               {"unused.sh", "notes.md", "sample.sh", "scripts/other.py", "checks/data"});
}

TEST_F(RunByGit, IsNotWhatInstalledProgramsMention)
{
    environment["PATH"] += ':' + home.path("bin");
    expectHeld(R"(mkdir -p .husky/_ node_modules/tool ~/bin; git config core.hooksPath .husky/_
        echo 'node node_modules/tool/cli.js; mine --config setup.cfg' > .husky/pre-commit
        echo 'require("./index.js")' > node_modules/tool/cli.js; echo 'sh check' > ~/bin/mine)",
               {"check"}, {"index.js", "setup.cfg"});
}

TEST_F(RunByGit, IncludesANestedRepositorysOwn)
{
    expectHeld("git init -q nested; git -C nested config core.pager ./page", {"nested/page"}, {"page"});
}

TEST_F(RunByGit, CannotArriveAsANewFileOrThroughALink)
{
    commitAll();
    host("git config hook.a.command ./absent.sh; git config hook.b.command tools/absent.sh");
    begin("echo x > absent.sh; mkdir real; echo y > real/absent.sh; ln -s real tools");
    EXPECT_THAT(held(), ElementsAre("absent.sh git-hook", "tools git-hook"));
    succeed({"export", "box", "absent.sh"});
    EXPECT_TRUE(project.has("absent.sh"));
}

TEST_F(RunByGit, IsAPackagesScriptButNotItsOtherFields)
{
    host(R"(echo '{"version": "1", "scripts": {"lint": "node lint.js", "build": "old"}}' > package.json
            touch lint.js)");
    commitAll();
    host("echo 'npm run lint' > .git/hooks/pre-commit");
    begin("sed -i 's/1/2/; s/old/new/' package.json; echo x > lint.js");
    EXPECT_THAT(exportPlainly(), ElementsAre("package.json"));
    agent("sed -i 's/node/other/' package.json");
    EXPECT_THAT(held(), ElementsAre("lint.js git-hook", "package.json git-hook"));
}

} // namespace
} // namespace paddock::test
