#include "tests/features/pulls/pulls_test.h"

namespace paddock::test {
namespace {

using PullCleanUp = PullsTest;

TEST_F(PullCleanUp, WaitsForTheMergeAndLosesNothing)
{
    openFirst();
    const auto refusal = [&] {
        const auto outcome = paddock({"pr", "box", "--clean-up"});
        EXPECT_NE(outcome.status, 0);
        EXPECT_FALSE(listed("box").is_null());
        EXPECT_EQ(user("git branch --list retry"), "  retry\n");
        return outcome.err;
    };
    EXPECT_THAT(refusal(), HasSubstr("has not been merged"));
    // So the local branch has never seen the commit that is merged.
    pushAsReviewer("echo theirs > c.txt");
    succeed({"pr", "box", "--merge", "squash"});
    EXPECT_EQ(onForge("show main:a.txt"), "one\ntwo\n");

    edit("echo late > b.txt");
    EXPECT_THAT(refusal(), HasSubstr("1 changed file"));
    succeed({"export", "box", "--branch", "retry", "-m", "Late"});
    EXPECT_THAT(refusal(), HasSubstr("were not merged"));
    succeed({"undo", "box"});
    edit("rm b.txt");

    EXPECT_THAT(paddock({"pr", "box", "--clean-up"}).err, HasSubstr("deleted the branch retry"));
    EXPECT_TRUE(listed("box").is_null());
    EXPECT_EQ(user("git branch --list retry; git status --porcelain"), "");
    succeed({"recover", "box"});
    EXPECT_EQ(succeed({"exec", "box", "--", "cat", "a.txt"}), "one\ntwo\n");
    EXPECT_EQ(status()["state"], "merged");
}

TEST_F(PullCleanUp, KeepsABranchThatIsCheckedOut)
{
    openFirst();
    github.change(412, {{"state", "MERGED"}});
    user("git switch -q retry");
    EXPECT_THAT(paddock({"pr", "box", "--clean-up"}).err,
                HasSubstr("kept the branch retry, since it is checked out"));
    EXPECT_TRUE(listed("box").is_null());
    EXPECT_EQ(user("git log -1 --format=%s"), "Add retries\n");
}

TEST_F(PullCleanUp, AnAgentsOwnCommitOfTheMergedWorkIsNoObstacle)
{
    commit("echo two >> a.txt; git commit -qam 'Mine'", "Add retries");
    succeed({"pr", "box"});
    github.change(412, {{"state", "MERGED"}});
    succeed({"pr", "box", "--clean-up"});
    EXPECT_TRUE(listed("box").is_null());
}

} // namespace
} // namespace paddock::test
