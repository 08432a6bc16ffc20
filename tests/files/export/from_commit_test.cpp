#include "tests/files/export/review_cli_test.h"

namespace paddock::test {
namespace {

/// The parameter is a folder with a git, or empty for the system's.
class FromCommit : public ReviewCliTest, public testing::WithParamInterface<std::string> {
protected:
    void SetUp() override
    {
        if (!GetParam().empty())
            environment["PATH"] = GetParam() + ':' + environment["PATH"];
    }

    /// "main" and "side" conflict in near/a, and both differ from the tag "old" in every folder.
    static std::string history(const std::string& options = {})
    {
        return "git init -q " + options +
               R"(; mkdir near far; echo 1 | tee near/a near/gone far/b far/gone > top
            git add .; git commit -qm old; git tag old; git rm -q near/gone far/gone
            echo 2 | tee near/new far/new far/b > top; git add .; git commit -qm new
            git switch -qc side; echo side > near/a; git commit -qam side
            git switch -q main; echo main > near/a; git commit -qam main;)";
    }

    /// The sandbox has to be what git itself makes of that commit, and its work has to reach a branch.
    void expectCleanCheckout(const std::string& commit)
    {
        const std::string describe =
            "find . -name .git -prune -o -type f -print | sort | xargs grep -H ''; git rev-parse HEAD;"
            "git status | tail -n +2; git ls-files -t; git diff HEAD --stat; git log --format=%s;";
        const std::string users = "git status; git for-each-ref;" + describe;
        const auto before = host(users);
        const auto inside = begin(describe + "! git symbolic-ref -q HEAD", {"--from", commit});
        EXPECT_EQ(host(users), before);
        EXPECT_EQ(inside,
                  host("git worktree add -q --detach ~/plain " + commit + "; cd ~/plain;" + describe));
        EXPECT_THAT(changes(), IsEmpty());

        EXPECT_EQ(agent("echo agent >> near/a; git commit -qam work; git log -1 --format='%an %P'"),
                  "Test User " + host("git rev-parse " + commit));
        EXPECT_THAT(changes(), ElementsAre("modified near/a"));
        succeed({"export", "box", "--branch", "fix"});
        EXPECT_EQ(host("git diff --name-only " + commit + " fix; git rev-parse fix^"),
                  "near/a\n" + host("git rev-parse " + commit));
    }
};

TEST_P(FromCommit, InASparseCheckout)
{
    host(history() + "git sparse-checkout set near; echo mine >> top");
    expectCleanCheckout("old");
}

TEST_P(FromCommit, WithASparseIndex)
{
    host(history() + "git sparse-checkout set --sparse-index near");
    expectCleanCheckout("old");
}

TEST_P(FromCommit, WithASplitIndexThatOverlooksEdits)
{
    host(history() +
         "git update-index --split-index --assume-unchanged top; git update-index --skip-worktree "
         "far/b; echo mine | tee top > far/b");
    expectCleanCheckout("main");
}

TEST_P(FromCommit, DuringAMerge)
{
    host(history() + "! git merge side");
    expectCleanCheckout("main");
}

TEST_P(FromCommit, DuringARebase)
{
    host(history() + "! git rebase side");
    expectCleanCheckout("old");
}

TEST_P(FromCommit, InAShallowClone)
{
    host("(mkdir ~/origin; cd ~/origin;" + history() + "); git clone -q --depth 2 file://$HOME/origin .");
    EXPECT_THAT(paddock({"run", "--from", "HEAD~2", "--", "true"}).err, HasSubstr("shallow clone"));
    expectCleanCheckout("HEAD~1");
}

TEST_P(FromCommit, InAPartialClone)
{
    host("(mkdir ~/origin; cd ~/origin;" + history() +
         "git config uploadpack.allowFilter true); git clone -q --filter=blob:none file://$HOME/origin .");
    expectCleanCheckout("old");
    EXPECT_EQ(agent("git show old:far/gone"), "1\n");
}

TEST_P(FromCommit, HasTheUsersIdentityFromAnyLevel)
{
    host(history() + "git config -f ~/work user.email work@example.test; git config include.path ~/work");
    environment["GIT_COMMITTER_NAME"] = "Committer";
    EXPECT_EQ(begin("git commit -q --allow-empty -m x; git log -1 --format='%an %ae %cn'"),
              "Test User work@example.test Committer\n");
}

INSTANTIATE_TEST_SUITE_P(SystemGit, FromCommit, testing::Values(""));

#ifdef PADDOCK_NEW_GIT
INSTANTIATE_TEST_SUITE_P(NewGit, FromCommit, testing::Values(PADDOCK_NEW_GIT));

class FromCommitInReftable : public FromCommit {};

TEST_P(FromCommitInReftable, DuringACherryPick)
{
    host(history("--ref-format=reftable") + "! git cherry-pick side");
    expectCleanCheckout("old");
}

TEST_P(FromCommitInReftable, WithSha256)
{
    host(history("--ref-format=reftable --object-format=sha256"));
    expectCleanCheckout("side");
}

INSTANTIATE_TEST_SUITE_P(NewGit, FromCommitInReftable, testing::Values(PADDOCK_NEW_GIT));
#endif

} // namespace
} // namespace paddock::test
