#include "core/base/sys/files.h"
#include "tests/features/pulls/pulls_test.h"

namespace paddock::test {
namespace {

using PullOpening = PullsTest;

TEST_F(PullOpening, PushesOpensAndLaterOnlyPushes)
{
    edit("echo two >> a.txt");
    const auto early = paddock({"pr", "box"});
    EXPECT_EQ(early.status, 1);
    EXPECT_THAT(early.err, HasSubstr("paddock export box --branch NAME"));
    EXPECT_THAT(github.requests(), IsEmpty());

    succeed({"export", "box", "--branch", "retry", "-m", "Add retries\n\nThe store is often busy."});
    EXPECT_THAT(succeed({"pr", "box"}), HasSubstr("https://github.com/acme/shop/pull/412\n"));
    const Json pull = github.pulls().at(0);
    EXPECT_EQ(pull["title"], "Add retries");
    EXPECT_EQ(pull["body"], "The store is often busy.");
    EXPECT_EQ(pull["base"], "main");
    EXPECT_EQ(status()["state"], "open");
    EXPECT_EQ(status()["branch"], "retry");
    EXPECT_EQ(json({"pr", "box", "--json"})["outcome"], "unchanged");

    github.change(412, {{"checks", {{{"name", "tests"}, {"conclusion", "FAILURE"}}}}});
    commit("echo three >> a.txt", "More");
    edit("echo unexported > b.txt");
    const auto second = paddock({"pr", "box"});
    EXPECT_THAT(second.err, AllOf(HasSubstr("pushed retry to origin\n"), HasSubstr("lacks 1 changed file")));
    EXPECT_EQ(onForge("show retry:a.txt"), "one\ntwo\nthree\n");
    EXPECT_EQ(status()["checks"], "none") << "the failure was the last commit's";
    EXPECT_EQ(github.pulls().size(), 1U);
    EXPECT_EQ(events("box", "push").size(), 2U);
    EXPECT_EQ(events("box", "pull-request").size(), 1U);
    EXPECT_EQ(user("git status --porcelain; git branch --show-current"), "main\n");
}

TEST_F(PullOpening, TakesTextsAsTheyAreAndMakesADraftReady)
{
    commit("echo two >> a.txt", "Add retries", "412");
    succeed({"pr", "box", "--draft", "--title=--web $(touch x)", "--body=-F /etc/passwd\n\n\"é\""});
    const Json pull = github.pulls().at(0);
    EXPECT_EQ(pull["title"], "--web $(touch x)");
    EXPECT_EQ(pull["body"], "-F /etc/passwd\n\n\"é\"");
    EXPECT_EQ(status()["state"], "draft");
    EXPECT_EQ(json({"pr", "box", "--json"})["outcome"], "unchanged")
        << "its name is no number of a pull request";
    succeed({"pr", "box", "--ready"});
    EXPECT_EQ(status()["state"], "open");
}

TEST_F(PullOpening, AdoptsOneThatWasOpenedByHand)
{
    commit("echo two >> a.txt", "Add retries");
    user("git push -q origin retry; gh pr create --head retry --title 'By hand' --body ''");
    EXPECT_THAT(succeed({"pr", "box"}), HasSubstr("#412 By hand"));
    EXPECT_EQ(github.pulls().size(), 1U);
    EXPECT_EQ(status()["number"], 412);
}

TEST_F(PullOpening, GoesFromAForkToItsUpstream)
{
    user("git remote rename origin upstream; git remote add origin ssh://git@ssh.github.com:443/me/shop");
    openFirst();
    EXPECT_EQ(github.pulls().at(0)["from"], "me/shop");
    EXPECT_EQ(github.pulls().at(0)["into"], "acme/shop");
    EXPECT_EQ(onForge("branch --list retry"), "");
    EXPECT_EQ(json({"pr", "box", "--json"})["outcome"], "unchanged");
}

TEST_F(PullOpening, AsksWhichRemoteAndRemembersIt)
{
    user("git remote rename origin company; git remote add mine git@github.com:me/shop.git");
    commit("echo two >> a.txt", "Add retries");
    EXPECT_THAT(paddock({"pr", "box"}).err, HasSubstr("several remotes"));
    EXPECT_THAT(paddock({"pr", "box", "--remote", "other"}).err, HasSubstr("no remote other"));
    succeed({"pr", "box", "--remote", "mine", "--into", "company"});
    commit("echo three >> a.txt", "More");
    EXPECT_EQ(json({"pr", "box", "--json"})["outcome"], "updated");
    ASSERT_EQ(github.pulls().size(), 1U);
    EXPECT_EQ(github.pulls().at(0)["into"], "acme/shop");
    EXPECT_EQ(onForge("show retry:a.txt", "me/shop"), "one\ntwo\nthree\n");
}

TEST_F(PullOpening, GoesIntoTheBranchThatTheWorkBuildsOn)
{
    user("git switch -qc develop; echo d > d.txt; git add .; git commit -qm Develop; git push -q origin "
         "develop");
    commit("echo two >> a.txt", "Add retries");
    const auto refused = paddock({"pr", "box", "--base", "missing"});
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, AllOf(HasSubstr("the branch was pushed"), HasSubstr("must be a branch")));
    succeed({"pr", "box"});
    EXPECT_EQ(github.pulls().at(0)["base"], "develop");
    EXPECT_EQ(github.pulls().at(0)["title"], "Add retries");
}

TEST_F(PullOpening, ShowsAClosedOneUntilAnotherIsWanted)
{
    openFirst();
    github.change(412, {{"state", "CLOSED"}});
    EXPECT_THAT(succeed({"pr", "box"}), HasSubstr("closed"));
    EXPECT_EQ(github.pulls().size(), 1U);
    EXPECT_THAT(succeed({"pr", "box", "--again"}), HasSubstr("/pull/413"));
    EXPECT_EQ(status()["state"], "open");
}

TEST_F(PullOpening, DoesNotBringBackAMergedBranch)
{
    github.deleteBranchesAtMerge();
    openFirst();
    github.change(412, {{"state", "MERGED"}});
    EXPECT_THAT(paddock({"pr", "box"}).err, HasSubstr("--clean-up"));
    EXPECT_EQ(onForge("branch --list retry"), "");
    EXPECT_EQ(status()["state"], "merged");
}

TEST_F(PullOpening, KeepsWhatAReviewerPushed)
{
    openFirst();
    commit("echo three >> a.txt", "More");
    pushAsReviewer("echo theirs > b.txt");
    EXPECT_THAT(paddock({"pr", "box"}).err, HasSubstr("commits of others"));
    EXPECT_EQ(onForge("show retry:a.txt retry:b.txt"), "one\ntwo\nthree\ntheirs\n");
}

/// Whether the forge deletes a branch at its merge.
class PullAfterSquash : public PullsTest, public testing::WithParamInterface<bool> {};
INSTANTIATE_TEST_SUITE_P(Branches, PullAfterSquash, testing::Bool());

TEST_P(PullAfterSquash, TheSameNameGetsASecondOneWithOnlyTheNewWork)
{
    if (GetParam())
        github.deleteBranchesAtMerge();
    openFirst();
    succeed({"pr", "box", "--merge", "squash"});
    commit("echo three >> a.txt", "Add a limit");
    EXPECT_THAT(succeed({"pr", "box"}), HasSubstr("#413 Add a limit\n"));
    EXPECT_THAT(onForge("diff main...retry"), testing::EndsWith(" one\n two\n+three\n"));
    EXPECT_EQ(status()["number"], 413);
    succeed({"pr", "box", "--merge", "squash"});
    succeed({"pr", "box", "--clean-up"});
    EXPECT_EQ(onForge("show main:a.txt"), "one\ntwo\nthree\n");
}

TEST_P(PullAfterSquash, AlsoIfTheBranchWentOnBeforeTheMergeWasKnown)
{
    if (GetParam())
        github.deleteBranchesAtMerge();
    openFirst();
    commit("echo three >> a.txt", "Add a limit");
    github.change(412, {{"state", "MERGED"}});
    EXPECT_THAT(succeed({"pr", "box"}), HasSubstr("#413 Add a limit\n"));
    EXPECT_THAT(onForge("diff main...retry"), testing::EndsWith(" one\n two\n+three\n"));
    commit("echo four >> a.txt", "Raise it");
    succeed({"pr", "box"});
    succeed({"pr", "box", "--merge", "squash"});
    EXPECT_EQ(onForge("show main:a.txt"), "one\ntwo\nthree\nfour\n");
}

TEST_F(PullOpening, WithoutALoginOrGhItGivesThePage)
{
    const std::string page = "https://github.com/acme/shop/compare/fix/a%23b?expand=1\n";
    commit("echo two >> a.txt", "Add retries", "fix/a#b");
    environment["GH_TOKEN"] = "gho_hasExpired0123456789";
    const auto expired = paddock({"pr", "box"});
    EXPECT_EQ(expired.out, page);
    EXPECT_THAT(expired.err, HasSubstr("gh auth login"));
    EXPECT_EQ(onForge("show 'fix/a#b:a.txt'"), "one\ntwo\n");

    environment.erase("GH_TOKEN");
    github.logOut();
    EXPECT_EQ(succeed({"pr", "box"}), page);

    user("mkdir ~/bin; ln -s /usr/bin/{git,git-upload-pack,git-receive-pack,sh,sed,dirname} ~/bin");
    environment["PATH"] = home.path("bin");
    const auto missing = paddock({"pr", "box"});
    EXPECT_EQ(missing.out, page);
    EXPECT_THAT(missing.err, HasSubstr("not installed"));
    EXPECT_TRUE(status().is_null());
}

TEST_F(PullOpening, OtherForgesGetTheirPageAndNoToken)
{
    environment["GH_ENTERPRISE_TOKEN"] = MockGitHub::token;
    commit("echo two >> a.txt", "Add retries");
    const auto pageFor = [&](const std::string& url) {
        // Every push goes to the mock's folder.
        user("git config remote.origin.url '" + url + "'; git config remote.origin.pushUrl " +
             github.path("acme/shop.git"));
        return succeed({"pr", "box", "--base", "main"});
    };
    const std::string gitlab = "/-/merge_requests/new?merge_request%5Bsource_branch%5D=retry"
                               "&merge_request%5Btarget_branch%5D=main\n";
    EXPECT_EQ(pageFor("git@gitlab.com:acme/group/shop.git"), "https://gitlab.com/acme/group/shop" + gitlab);
    EXPECT_EQ(pageFor("ssh://git@gitlab.example.test:2222/acme/shop.git"),
              "https://gitlab.example.test/acme/shop" + gitlab);
    EXPECT_EQ(pageFor("https://me:hunter2@gitlab.example.test:8443/acme/shop/"),
              "https://gitlab.example.test:8443/acme/shop" + gitlab);
    EXPECT_EQ(pageFor("https://codeberg.org/acme/shop"),
              "https://codeberg.org/acme/shop/compare/main...retry\n");
    EXPECT_EQ(pageFor("https://me@bitbucket.org/acme/shop.git"),
              "https://bitbucket.org/acme/shop/pull-requests/new?source=retry&dest=main\n");
    EXPECT_EQ(pageFor("git@code.example.test:acme/shop.git"), "https://code.example.test/acme/shop\n");
    EXPECT_EQ(pageFor("/srv/git/shop.git"), "");

    must(sys::replaceFile(github.path("acme/shop.git/hooks/post-receive"),
                          "#!/bin/sh\necho https://other.example.test/pull/new\n"
                          "echo '  https://code.example.test/acme/shop/pulls/new/retry'\n",
                          0755));
    commit("echo three >> a.txt", "More");
    EXPECT_EQ(pageFor("git@code.example.test:acme/shop.git"),
              "https://code.example.test/acme/shop/pulls/new/retry\n");
    EXPECT_THAT(github.requests(), IsEmpty());
}

} // namespace
} // namespace paddock::test
