#include "tests/files/export/review_cli_test.h"

namespace paddock::test {
namespace {

class Branch : public ReviewCliTest {
protected:
    std::string checkout() const
    {
        return host(std::string(listTree) + "; md5sum .git/index .git/HEAD; git rev-parse HEAD");
    }
    /// Expects this status, and the same refs and checkout as before.
    std::string refusedBranch(const Words& arguments, int status) const
    {
        const auto before = checkout() + host("git for-each-ref");
        const auto outcome = paddock(arguments);
        EXPECT_EQ(outcome.status, status) << outcome;
        EXPECT_EQ(checkout() + host("git for-each-ref"), before);
        return outcome.err;
    }
};

TEST_F(Branch, HoldsExactlyTheSelectionAndGrowsWithTheNextExport)
{
    host("seq 30 > a; echo d > dirty; echo g > gone; mkdir m; seq 50 70 > m/old");
    commitAll();
    host("echo mine >> a; echo mine >> dirty; touch untracked");
    begin("sed -i 's/^2$/agent/' a; rm gone; mv m n; echo s > tool; chmod +x tool; ln -s a link; echo l > "
          "later");
    const auto before = checkout();
    refused({"export", "box", "--branch", "fix", "--dry-run"}, 0);
    succeed({"export", "box", "a", "gone", "n", "tool", "link", "--branch", "fix", "-m", "Fix it"});
    EXPECT_EQ(checkout(), before);
    EXPECT_EQ(
        host(
            "git log --format='%s %an' fix; git diff --name-status main fix; git show fix:a | sed -n '2p;$p';"
            "git ls-tree fix link tool | cut -c1-6; git fsck"),
        "Fix it Test User\nstart Test "
        "User\nM\ta\nD\tgone\nA\tlink\nR100\tm/old\tn/old\nA\ttool\nagent\n30\n120000\n100755\n");
    EXPECT_THAT(changes(), ElementsAre("added later"));

    succeed({"export", "box", "--branch", "fix"});
    EXPECT_EQ(host("git log --format=%s fix"), "Change later\nFix it\nstart\n");
    succeed({"undo", "box"});
    EXPECT_EQ(host("git log --format=%s fix"), "Fix it\nstart\n");

    // The project's own files never got the first export, and get it with the file.
    agent("sed -i 's/^10$/more/' a");
    EXPECT_THAT(changes(), ElementsAre("modified a", "added later"));
    succeed({"export", "box", "a"});
    EXPECT_EQ(host("sed -n '2p;10p;$p' a"), "agent\nmore\nmine\n");
}

TEST_F(Branch, NeverMovesABranchOfTheUsersOrOneThatIsCheckedOut)
{
    host("echo 1 > a");
    commitAll();
    host("git branch theirs; echo dirty > a");
    begin("echo 2 > b; echo agent > a");
    EXPECT_THAT(refusedBranch({"export", "box", "b", "--branch", "theirs"}, 1), HasSubstr("did not make it"));
    refusedBranch({"export", "box", "b", "--branch", "main"}, 1);
    refusedBranch({"export", "box", "b", "--branch", "a..b"}, 1);
    EXPECT_THAT(refusedBranch({"export", "box", "--branch", "fix"}, 3), HasSubstr("uncommitted"));
    succeed({"export", "box", "b", "--branch", "fix"});
    host("git worktree add -q ~/other fix");
    EXPECT_THAT(refusedBranch({"export", "box", "--branch", "fix", "--theirs", "a"}, 3),
                HasSubstr("checked out"));
    host("cd ~/other; git commit -q --allow-empty -m mine; git checkout -q --detach");
    refusedBranch({"undo", "box"}, 3);
    succeed({"export", "box", "--branch", "fix", "--theirs", "a"});
    EXPECT_EQ(host("git log --format=%s fix"), "Change a\nmine\nChange b\nstart\n");
}

TEST_F(Branch, IsSignedFilteredAndPushedAsTheUsersGitWould)
{
    host("echo '*.txt text eol=crlf' > .gitattributes; printf 'a\\r\\n' > f.txt");
    commitAll();
    home.write("signer",
               "#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho SIGNED-BY-USER\n",
               0755);
    host("git config gpg.program ~/signer; git config commit.gpgsign true; git init -q --bare ~/remote; git "
         "remote add origin ~/remote");
    begin("printf 'b\\r\\n' >> f.txt; git commit -qam inside");
    succeed({"export", "box", "--branch", "fix", "--push"});
    EXPECT_THAT(host("git -C ~/remote cat-file commit fix"), HasSubstr("gpgsig SIGNED-BY-USER"));
    EXPECT_EQ(host("git cat-file blob fix:f.txt"), "a\nb\n");
}

TEST_F(Branch, TakesTheAgentsCommitsOnlyIfAllOfThemPass)
{
    host("echo 1 > a");
    commitAll();
    begin("echo 2 > a; git commit -qam one; echo 1 > b; git add b; git commit -qm two; echo 2 > b");
    const Words take{"export", "box", "--branch", "fix", "--commits"};
    EXPECT_THAT(refused(take, 1), HasSubstr("exactly the selection"));
    agent("git commit -qam three; touch .envrc; git add .envrc; git commit -qm sly; git rm -q .envrc; git "
          "commit -qm gone");
    EXPECT_THAT(refusedBranch(take, 1), HasSubstr("touch .envrc"));
    agent("git reset -q --hard HEAD~2; echo ghp_$(printf %036d 1) > b; git commit -qam key; git revert "
          "--no-edit HEAD");
    EXPECT_THAT(refusedBranch(take, 1), HasSubstr("key or token"));

    // A hook or setting of the sandbox's repository may run inside, but never on the host.
    const auto head =
        agent("git reset -q --hard HEAD~2; git rev-parse HEAD; git config core.fsmonitor 'touch " +
              home.path("ran") + "'");
    succeed({"stop", "box"});
    succeed(take);
    EXPECT_EQ(host("git rev-parse fix; git fsck --no-dangling"), head);
    EXPECT_FALSE(home.has("ran"));
    EXPECT_EQ(listed("box")["state"], "stopped");
    succeed({"rm", "box"});
}

TEST_F(Branch, WorksFromALinkedWorktreeWithASubmodule)
{
    host(R"(here=$PWD; cd; git config --global protocol.file.allow always
        git init -q lib; (cd lib; echo l > l; git add l; git commit -qm lib)
        git init -q main; cd main; echo 1 > a; git add a; git submodule -q add ../lib lib; git commit -qm first
        git worktree add -q -b topic $here; cd $here; git submodule -q update --init)");
    const auto before = describeTree(home.path("main"));
    begin("echo 2 > a; git commit -qam second; cd lib; echo m > l; git commit -qam more");
    EXPECT_EQ(describeTree(home.path("main")), before);
    EXPECT_THAT(changes(), ElementsAre("modified a", "modified lib/l"));
    succeed({"export", "box", "--branch", "fix"});
    EXPECT_EQ(host("git status --short; git show fix:a; git -C lib show $(git rev-parse fix:lib):l"),
              "2\nm\n");

    host("cd lib; echo n > n; git add n; git commit -qm user; cd ..; git commit -qam bump");
    succeed({"update", "box"});
    EXPECT_EQ(
        agent("cat lib/l lib/n; git log --format=%s | grep bump; git -C lib log --format=%s | grep user"),
        "m\nn\nbump\nuser\n");
    succeed({"undo", "box"});
    EXPECT_EQ(host("git branch --list fix; git -C lib branch --list fix"), "");
}

TEST_F(Branch, StillMergesAfterAPartWentToTheCheckout)
{
    host("seq 30 > a");
    commitAll();
    begin("sed -i 's/^2$/first/' a; echo 1 > new");
    succeed({"export", "box", "--branch", "f"});
    agent("sed -i 's/^20$/second/' a; echo 2 >> new");
    EXPECT_EQ(succeed({"check", "box", "a", "--", "grep", "[a-z]", "a"}), "first\nsecond\n");
    succeed({"export", "box", "a"});
    EXPECT_EQ(host("grep '[a-z]' a; git commit -qam second"), "first\nsecond\n");
    succeed({"update", "box"});
    EXPECT_EQ(agent("grep '[a-z]' a"), "first\nsecond\n");
    host("git merge -q --no-edit f");
    succeed({"export", "box"});
    EXPECT_EQ(host(listTree), agent(listTree));
}

TEST_F(Branch, DeletedUnmergedItLeavesWorkInTheSandbox)
{
    host("echo 1 > a");
    commitAll();
    begin("echo 2 > a");
    succeed({"export", "box", "--branch", "f"});
    host("git branch -D f");
    refused({"rm", "box"}, 3);
    EXPECT_THAT(paddock({"diff", "box"}).err, HasSubstr("`paddock undo` brings it back"));
    succeed({"undo", "box"});
    succeed({"export", "box", "--branch", "g"});
    host("git merge -q --squash g; git commit -qm squashed; git branch -D g");
    succeed({"rm", "box"});
}

TEST_F(Branch, GrowsAfterAnUpdateAndBeginsAgainOnceItIsSquashed)
{
    host("echo 1 > a");
    commitAll();
    begin("echo 2 > a");
    succeed({"export", "box", "--branch", "f"});
    host("echo u > u; git add u; git commit -qm user; paddock update box");
    agent("echo 3 > a");
    succeed({"export", "box", "--branch", "f"});
    host("git merge -q --squash f; git commit -qm squashed; paddock update box");
    agent("echo 4 > a");
    succeed({"export", "box", "--branch", "f"});
    EXPECT_EQ(host("git rev-list --count main..f; git merge -q --ff-only f; cat a"), "1\n4\n");
}

} // namespace
} // namespace paddock::test
