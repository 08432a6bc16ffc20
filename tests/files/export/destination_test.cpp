// The rounds after the first export to a branch.

#include "tests/files/export/review_cli_test.h"

namespace paddock::test {
namespace {

/// The first round is on the branch `fix`, and pushed. ~/forge is a colleague's clone.
class Destination : public ReviewCliTest {
protected:
    void SetUp() override
    {
        host("seq 30 | tee a > b");
        commitAll();
        host(R"(git init -q --bare -b main ~/remote; git remote add origin ~/remote; git push -qu origin main
                git clone -q ~/remote ~/forge; git -C ~/forge config user.email colleague@example.test)");
        begin("sed -i 2s/.*/first/ a; echo first > new");
        EXPECT_EQ(destination(), nullptr);
        toBranch({"-m", "One", "--push"});
    }

    Json destination(const std::string& name = "box") const { return listed(name)["destination"]; }
    void toBranch(Words more = {}) const
    {
        more.insert(more.begin(), {"export", "box", "--branch", "fix"});
        succeed(more);
    }
    Words conflicts() const
    {
        Words paths;
        for (const Json& change : json({"diff", "box", "--json"}))
            if (change["conflict"] == true)
                paths.push_back(change["path"]);
        return paths;
    }
    static constexpr const char* words = "cat a b new | grep '[a-z]' | xargs";
    std::string checked() const { return succeed({"check", "box", "--", "sh", "-c", words}); }
    std::string wordsOn(const std::string& commit) const
    {
        return host("git grep -h '[a-z]' " + commit + " | xargs");
    }
    /// What a pull request of the branch would show.
    std::string pullRequest(const std::string& branch = "fix") const
    {
        return host("git -C ~/remote diff -U0 main..." + branch + " | grep '^[-+][a-z0-9]' | xargs");
    }
    void colleague(const std::string& branch, const std::string& script) const
    {
        host("cd ~/forge; git fetch -q; git checkout -qB " + branch + " origin/" + branch + "; " + script +
             "; git add -A; git diff --cached --quiet || git commit -qm colleague; git push -q origin HEAD");
    }
    void squash() const { colleague("main", "git merge -q --squash origin/fix"); }
};

TEST_F(Destination, LaterRoundsHaveNoConflictAndAreTestedOnTheBranch)
{
    EXPECT_EQ(destination(), "fix");
    host("sed -i 2s/.*/uncommitted/ a b");
    for (const std::string round : {"second", "third"}) {
        agent("sed -i 2s/.*/" + round + "/ a");
        EXPECT_THAT(changes(), ElementsAre("modified a"));
        EXPECT_THAT(conflicts(), IsEmpty());
        EXPECT_EQ(checked(), round + " first\n");
        toBranch({"-m", round});
    }
    EXPECT_EQ(host("git log --format=%s main..fix") + wordsOn("fix"), "third\nsecond\nOne\nthird first\n");
    EXPECT_THAT(changes(), IsEmpty());
    EXPECT_THAT(succeed({"diff", "box", "--all"}),
                testing::AllOf(HasSubstr("-2\n+third"), HasSubstr("+first")));
}

TEST_F(Destination, GoesOnFromTheCommitsOfOthers)
{
    host("git switch -q fix; sed -i 10s/.*/user/ a; git commit -qam user; git push -q origin fix; git switch "
         "-q main");
    colleague("fix", "sed -i 20s/.*/fetched/ a");
    host("git fetch -q");
    agent("sed -i 2s/.*/second/ a");
    EXPECT_EQ(checked(), "second user fetched first\n");
    colleague("fix", "echo unfetched >> b");
    toBranch({"--push"});
    EXPECT_EQ(wordsOn("origin/fix"), "second user fetched unfetched first\n");

    agent("sed -i 10s/.*/agent/ a; echo more >> new");
    EXPECT_THAT(conflicts(), ElementsAre("a"));
    EXPECT_THAT(refused({"check", "box", "--", "true"}, 3), HasSubstr("in the branch fix"));
    EXPECT_EQ(paddock({"export", "box", "--branch", "fix"}).status, 3);
    toBranch({"--theirs", "a"});
    EXPECT_EQ(wordsOn("fix"), "second agent fetched unfetched first more\n");
}

TEST_F(Destination, APushThatConflictsOverwritesNothingAndHasAWayOut)
{
    colleague("fix", "sed -i 2s/.*/colleague/ a");
    const auto theirs = host("git -C ~/remote rev-parse fix");
    agent("sed -i 2s/.*/second/ a");
    EXPECT_THAT(paddock({"export", "box", "--branch", "fix", "--push"}).err, HasSubstr("nothing was pushed"));
    EXPECT_EQ(host("git -C ~/remote rev-parse fix"), theirs);
    succeed({"undo", "box"});
    toBranch({"--theirs", "a", "--push"});
    EXPECT_EQ(host("git -C ~/remote rev-parse fix^"), theirs);
}

TEST_F(Destination, WhatWasTakenBackDoesNotReturnFromTheRemote)
{
    agent("echo wrong > wrong");
    toBranch({"--push"});
    succeed({"undo", "box"});
    agent("rm wrong; echo right >> new");
    toBranch({"--push"});
    EXPECT_EQ(pullRequest(), "-2 +first +first +right\n");
}

TEST_F(Destination, APlainExportGivesTheCheckoutAllRoundsAndTheBranchStillGetsThem)
{
    agent("sed -i 2s/.*/second/ a; echo x > .envrc");
    toBranch({".envrc"});
    host("sed -i 20s/.*/mine/ a");
    succeed({"diff", "box"});
    agent("echo sly >> new");
    EXPECT_THAT(refused({"export", "box"}, 3), HasSubstr("new has changed"));
    agent("sed -i '$d' new");
    EXPECT_EQ(succeed({"export", "box"}), "exported a\nexported new\n");
    EXPECT_EQ(host(words), "second mine first\n");
    EXPECT_EQ(destination(), "fix");
    EXPECT_THAT(changes(), ElementsAre("modified a"));

    agent("sed -i 2s/.*/third/ a");
    succeed({"diff", "box"});
    EXPECT_EQ(succeed({"export", "box"}), "exported a\n");
    succeed({"undo", "box"});
    EXPECT_EQ(host(words), "second mine first\n");
    toBranch();
    EXPECT_EQ(wordsOn("fix"), "x third first\n");
    succeed({"export", "box"});
    EXPECT_EQ(host(words), "third mine first\n");
}

TEST_F(Destination, WorkThatWasTriedInTheCheckoutAndDroppedThereSurvivesAnUpdate)
{
    agent("sed -i 10s/.*/second/ a; sed -i 2s/.*/precious/ b");
    succeed({"export", "box"});
    host("git checkout -q .; git clean -fdq; sed -i 20s/.*/user/ a; git commit -qam user");
    succeed({"update", "box"});
    EXPECT_EQ(agent(words), "first second user precious first\n");
    EXPECT_THAT(changes(), ElementsAre("modified a", "modified b"));
    succeed({"export", "box"});
    EXPECT_EQ(host(words), "first second user precious first\n");
    toBranch();
    EXPECT_EQ(wordsOn("fix"), "first second precious first\n");
}

TEST_F(Destination, AVisitToTheBranchTakesNothingOutOfTheSandbox)
{
    host("git switch -q fix; sed -i 10s/.*/user/ a; git commit -qam user");
    succeed({"update", "box"});
    host("git switch -q main");
    succeed({"update", "box"});
    EXPECT_EQ(agent(words), "first user first\n");
    EXPECT_THAT(changes(), IsEmpty());
}

TEST_F(Destination, WorkThatWasMergedAndThenRevertedStaysOut)
{
    squash();
    colleague("main", "git revert -n HEAD");
    host("git pull -q");
    agent("sed -i 2s/.*/second/ b");
    succeed({"export", "box"});
    EXPECT_EQ(host("git status -s"), " M b\n");
    succeed({"update", "box"});
    EXPECT_EQ(agent("cat a b | grep '[a-z]'; ls"), "second\na\nb\n");
}

TEST_F(Destination, ARestoreShowsTheBranchARoundThatTheCheckoutGotToo)
{
    succeed({"snapshot", "box", "good"});
    agent("sed -i 2s/.*/bad/ a");
    toBranch();
    succeed({"export", "box"});
    succeed({"restore", "box", "good"});
    EXPECT_THAT(changes(), ElementsAre("modified a"));
    agent("sed -i 2s/.*/better/ a");
    EXPECT_THAT(conflicts(), IsEmpty());
    toBranch();
    EXPECT_EQ(wordsOn("fix"), "better first\n");
}

TEST_F(Destination, ANewBranchNamesWhatOnlyTheCheckoutGot)
{
    succeed({"undo", "box"});
    succeed({"export", "box"});
    agent("sed -i 2s/.*/second/ b");
    EXPECT_THAT(paddock({"export", "box", "--branch", "other"}).err, HasSubstr("the branch lacks 2 files"));
}

TEST_F(Destination, WhatEitherSideHasDoesNotStopARemoval)
{
    agent("sed -i 2s/.*/second/ a");
    refused({"rm", "box"}, 3);
    succeed({"export", "box", "--hunk", hunkOf("a", 0)});
    EXPECT_EQ(host("grep '[a-z]' a; ls"), "second\na\nb\n");
    succeed({"rm", "box"});
}

TEST_F(Destination, CanBeSetBackAndForth)
{
    agent("sed -i 2s/.*/second/ a");
    succeed({"diff", "box"});
    EXPECT_EQ(succeed({"destination", "box"}), "branch fix\n");
    EXPECT_EQ(succeed({"destination", "box", "--checkout"}), "checkout\n");
    EXPECT_EQ(destination(), nullptr);
    succeed({"export", "box", "--dry-run"});
    EXPECT_THAT(changes(), ElementsAre("modified a", "added new"));
    EXPECT_THAT(conflicts(), IsEmpty());
    host("echo mine >> b");
    EXPECT_EQ(checked(), "second mine first\n");

    EXPECT_THAT(refused({"destination", "box", "--branch", "main"}, 1), HasSubstr("has not exported"));
    succeed({"destination", "box", "--branch", "fix"});
    EXPECT_THAT(changes(), ElementsAre("modified a"));
    succeed({"destination", "box", "--checkout"});
    toBranch();
    EXPECT_EQ(destination(), "fix");
    succeed({"undo", "box"});
    EXPECT_EQ(destination(), nullptr);
}

TEST_F(Destination, FollowsAnUndoButNotIntoAFork)
{
    succeed({"fork", "box", "twin"});
    EXPECT_EQ(destination("twin"), nullptr);
    succeed({"exec", "twin", "--", "sed", "-i", "2s/.*/twin/", "a"});
    EXPECT_THAT(paddock({"export", "twin", "--branch", "fix"}).err, HasSubstr("such as fix-2"));
    succeed({"export", "twin", "--branch", "other"});
    EXPECT_EQ(host("git rev-list --count main..other") + wordsOn("other"), "1\ntwin first\n");

    succeed({"undo", "box"});
    EXPECT_EQ(destination(), nullptr);
    EXPECT_THAT(changes(), ElementsAre("modified a", "added new"));
}

TEST_F(Destination, AnUndoAfterAnUpdateReturnsJustThatRound)
{
    agent("sed -i 2s/.*/second/ a");
    toBranch();
    host("sed -i 20s/.*/user/ a; git commit -qam user; paddock update box");
    succeed({"undo", "box"});
    EXPECT_EQ(host("paddock diff box | grep '^[-+][a-z0-9]'"), "-first\n+second\n");
    succeed({"undo", "box"});
    EXPECT_EQ(host("paddock diff box | grep '^[-+][a-z0-9]'"), "-2\n+second\n+first\n");
    refused({"rm", "box"}, 3);
}

TEST_F(Destination, IsTheCheckoutOnceThatIsOnTheBranchAndHasAnExport)
{
    host("git switch -q fix");
    for (const std::string round : {"second", "third"}) {
        agent("sed -i 2s/.*/" + round + "/ a");
        EXPECT_THAT(conflicts(), IsEmpty());
        EXPECT_EQ(succeed({"export", "box"}), "exported a\n");
        EXPECT_THAT(changes(), IsEmpty());
    }
    EXPECT_EQ(destination(), nullptr);
}

TEST_F(Destination, AfterARestoreTheBranchCanLoseWhatTheSandboxLost)
{
    succeed({"snapshot", "box", "one"});
    agent("sed -i 2s/.*/wrong/ a; echo wrong > wrong");
    toBranch();
    succeed({"restore", "box", "one"});
    EXPECT_EQ(destination(), "fix");
    agent("sed -i 2s/.*/right/ a");
    EXPECT_THAT(changes(), ElementsAre("modified a", "deleted wrong"));
    toBranch();
    EXPECT_EQ(wordsOn("fix"), "right first\n");
    succeed({"undo", "box"});
    succeed({"undo", "box"});
    EXPECT_THAT(changes(), ElementsAre("modified a"));
}

TEST_F(Destination, IsFoundForASandboxOfAnEarlierRelease)
{
    succeed({"destination", "box", "--checkout"});
    succeed({"daemon", "stop"});
    const auto path = host("printf %s $PADDOCK_HOME/state/workspaces/sandboxes/*/review/ledger.json");
    auto ledger = Json::parse(must(sys::readFile(path)));
    for (const char* key : {"destination", "commits", "trunk", "trunk_commit"})
        ASSERT_EQ(ledger.erase(key), 1U);
    ledger["exports"][0].erase("former_destination");
    must(sys::replaceFile(path, ledger.dump()));

    EXPECT_TRUE(eventually([&] { return destination() == "fix"; }));
    squash();
    host("git fetch -q");
    agent("sed -i 2s/.*/second/ a");
    toBranch({"--push"});
    EXPECT_EQ(pullRequest(), "-first +second\n");
    succeed({"undo", "box"});
    succeed({"undo", "box"});
    EXPECT_EQ(destination(), nullptr);
}

TEST_F(Destination, WorkThatBuildsOnAnUpdateTakesItsCommitsAlong)
{
    host("echo user > u; git add u; git commit -qm user; git push -q; paddock update box");
    agent("echo agent >> u");
    EXPECT_THAT(conflicts(), IsEmpty());
    EXPECT_EQ(succeed({"check", "box", "--", "cat", "u", "new"}), "user\nagent\nfirst\n");
    toBranch({"--push"});
    EXPECT_EQ(pullRequest(), "-2 +first +first +agent\n");

    // The pull request conflicts with main, which is settled in the sandbox.
    host("sed -i 2s/.*/user/ a; git commit -qam again; git push -q; paddock update box --markers a");
    agent("sed -i '/^[<=>]/d; /^user/d; s/first/both/' a");
    EXPECT_THAT(conflicts(), IsEmpty());
    toBranch({"--push"});
    EXPECT_EQ(pullRequest(), "-user +both +first +agent\n");
}

TEST_F(Destination, ASecondBranchStandsAloneUnlessItBuildsOnTheFirst)
{
    agent("echo apart >> b");
    succeed({"export", "box", "--branch", "apart"});
    EXPECT_EQ(wordsOn("apart"), "apart\n");
    succeed({"destination", "box", "--branch", "fix"});
    agent("sed -i 2s/.*/second/ a");
    succeed({"export", "box", "--branch", "stacked"});
    EXPECT_EQ(host("git rev-parse stacked^"), host("git rev-parse fix"));
}

TEST_F(Destination, ABranchThatWasDeletedUnmergedComesBackWhole)
{
    host("git branch -qD fix; git push -q origin :fix");
    agent("sed -i 2s/.*/second/ a");
    toBranch();
    EXPECT_EQ(wordsOn("fix"), "second first\n");
    host("git branch -qD fix; git reflog expire --expire=now --all; git gc -q --prune=now");
    agent("sed -i 2s/.*/third/ a");
    toBranch();
    EXPECT_EQ(wordsOn("fix"), "third first\n");
}

TEST_F(Destination, TheBranchOfARemovedSandboxIsNoDeadEnd)
{
    succeed({"rm", "box"});
    begin("echo later >> b");
    EXPECT_EQ(must(connectApi().call("review.destination", {{"sandbox", "box"}}))["proposed"], "paddock/box");
    host("git branch paddock/box");
    EXPECT_EQ(must(connectApi().call("review.destination", {{"sandbox", "box"}}))["proposed"],
              "paddock/box-2");
    toBranch({"--push"});
    EXPECT_EQ(wordsOn("fix"), "first later first\n");

    succeed({"rm", "box"});
    squash();
    host("git pull -q");
    begin("echo last >> b");
    toBranch({"--push"});
    EXPECT_EQ(host("git -C ~/remote rev-list --count main..fix") + pullRequest(), "1\n+last\n");
}

TEST_F(Destination, OnlyTheRoundsThatWereNotMergedStayInThePullRequest)
{
    agent("sed -i 2s/.*/second/ a");
    toBranch();
    squash();
    host("git pull -q");
    succeed({"update", "box"});
    agent("echo third >> b");
    toBranch({"--push"});
    EXPECT_EQ(pullRequest(), "-first +second +third\n");
}

TEST_F(Destination, AfterASquashTheRemoteKeepsTheCommitsOfOthers)
{
    colleague("fix", "echo reviewer >> b");
    squash();
    host("git fetch -q origin main");
    const auto theirs = host("printf %s $(git -C ~/remote rev-parse fix)");
    agent("sed -i 2s/.*/second/ a");
    toBranch({"--push"});
    host("git -C ~/remote merge-base --is-ancestor " + theirs + " fix");
    EXPECT_EQ(pullRequest(), "-first +second\n");
}

TEST_F(Destination, AnotherBranchOfThatNameOnTheRemoteIsLeftAlone)
{
    host("cd ~/forge; git checkout -qb taken; echo t > t; git add t; git commit -qm t; git push -q origin "
         "taken");
    const auto theirs = host("git -C ~/remote rev-parse taken");
    agent("echo more >> b");
    EXPECT_THAT(paddock({"export", "box", "--branch", "taken", "--push"}).err, HasSubstr("holds other work"));
    EXPECT_EQ(host("git -C ~/remote rev-parse taken"), theirs);
}

TEST_F(Destination, ADiffRunsNoFilterOnWhatNobodyHasRead)
{
    host(R"(echo 'b filter=up' > .git/info/attributes; git config filter.up.required true
            git config filter.up.clean 'touch ~/ran; cat'; git config filter.up.smudge 'touch ~/ran; cat')");
    agent("echo more >> b");
    EXPECT_THAT(conflicts(), IsEmpty());
    EXPECT_FALSE(home.has("ran"));
    toBranch();
    EXPECT_TRUE(home.has("ran"));
}

struct Merge {
    std::string name;
    std::string onTheForge;
    std::string atHome;
    std::string next = "fix";
};

void PrintTo(const Merge& merge, std::ostream* out)
{
    *out << merge.name;
}

class AfterAMerge : public Destination, public testing::WithParamInterface<Merge> {};

TEST_P(AfterAMerge, TheNextPullRequestHasOnlyTheNewWork)
{
    agent("sed -i 2s/.*/second/ a");
    toBranch({"--push"});
    colleague("main", "echo before >> b");
    colleague("main", GetParam().onTheForge);
    colleague("main", "echo after >> new");
    host(GetParam().atHome);

    agent("sed -i 2s/.*/third/ a");
    EXPECT_THAT(changes(), ElementsAre("modified a"));
    EXPECT_THAT(conflicts(), IsEmpty());
    EXPECT_EQ(checked(), "third before first after\n");
    const auto& next = GetParam().next;
    succeed({"export", "box", "--branch", next, "--push"});
    EXPECT_EQ(host("git -C ~/remote rev-list --count main.." + next) + pullRequest(next),
              "1\n-second +third\n");

    host("git pull -q --ff-only; paddock update box");
    agent("sed -i 2s/.*/fourth/ a");
    EXPECT_THAT(conflicts(), IsEmpty());
    succeed({"export", "box", "--branch", next, "--push"});
    EXPECT_EQ(pullRequest(next), "-second +fourth\n");
    succeed({"export", "box"});
    EXPECT_EQ(host(words), "fourth before first after\n");
}

const std::string bySquash = "git merge -q --squash origin/fix";
const std::string byRebase = "git cherry-pick main..origin/fix";
const std::string byMerge = "git merge -q --no-edit origin/fix";
const std::string deleting = "; git push -q origin :fix";

INSTANTIATE_TEST_SUITE_P(
    , AfterAMerge,
    testing::Values(Merge{"SquashedAndFetched", bySquash, "git fetch -q"},
                    Merge{"SquashedPulledAndUpdated", bySquash, "git pull -q; paddock update box"},
                    Merge{"SquashedPulledAndDeleted", bySquash + deleting,
                          "git pull -qp; git branch -qD fix"},
                    Merge{"SquashedAndNamedAnew", bySquash, "git fetch -q; git branch -qD fix", "next"},
                    Merge{"RebasedAndPulled", byRebase, "git pull -q"},
                    Merge{"MergedAndFetched", byMerge + deleting, "git fetch -q"}),
    testing::PrintToStringParamName());

} // namespace
} // namespace paddock::test
