// What holds across operations: nothing is lost, half done or written unseen.

#include "tests/files/export/review_cli_test.h"

namespace paddock::test {
namespace {

class Committed : public ReviewCliTest {
protected:
    void SetUp() override
    {
        host("seq 30 | tee a b > c");
        commitAll();
    }
    void commitOnHost(const std::string& script) const { host(script + "; git add -A; git commit -qm user"); }
    /// Runs `first` in the sandbox, and `then` in the same shell once it is finished with a line of input.
    Running paused(const std::string& first, const std::string& then) const
    {
        auto running =
            start({"run", "--name", "box", "--", "bash", "-ec", first + "; echo ready; read -r; " + then});
        running.await("ready\n");
        return running;
    }
};

using UpdateKeeps = Committed;

TEST_F(UpdateKeeps, StashesBranchesWorktreesAndCommits)
{
    begin(R"(git switch -qc side; echo side > s; git add s; git commit -qm side; git switch -q main
        git worktree add -q ../tree -b tree; echo tree >> ../tree/a; git -C ../tree add a
        echo stashed >> b; git stash -q; sed -i 2s/.*/agent/ c; git commit -qam agent; git tag mark)");
    const std::string others = "git rev-parse side tree mark stash; git -C ../tree diff --cached";
    const auto before = agent(others);
    commitOnHost("sed -i 29s/.*/user/ a c");
    succeed({"update", "box"});
    EXPECT_EQ(agent(others), before);
    EXPECT_EQ(agent("git status --short; git rev-parse HEAD^@; git fsck --no-dangling"),
              agent("git rev-parse mark") + host("git rev-parse HEAD"));
}

TEST_F(UpdateKeeps, WhatIsOnlyStagedEvenInAConflict)
{
    commitOnHost(R"(printf 'b\0' > binary; seq 30 > $'odd "\tname')");
    begin(
        R"(odd=$'odd "\tname'; sed -i 's/^2$/early/; s/^15$/staged/' a "$odd"; printf 's\0' > binary; echo s >> b
        mkdir d; echo s | tee new d/f; git add -A; git restore -s HEAD -W a b binary "$odd"; rm -r new d
        git rm -q --cached c; echo i > intended; git add -N intended)");
    commitOnHost(R"(sed -i 's/^29$/late/; s/^15$/user/' a odd*; printf 'u\0' > binary; rm b; echo u > d)");
    succeed({"update", "box"});
    EXPECT_EQ(agent(R"(git show :a :$'odd "\tname' | grep '[a-z]' | xargs; git show :binary | tr -d '\0'; echo
                       git show :new :d/f; git show :b | tail -1; git status --short c intended)"),
              "early staged late early staged late\ns\ns\ns\ns\nD  c\n A intended\n?? c\n");
    EXPECT_EQ(agent("git rev-parse HEAD; grep '[a-z]' a"), host("git rev-parse HEAD") + "user\nlate\n");
}

TEST_F(UpdateKeeps, NoStagedCopyOfWhatTheUserHasSinceImproved)
{
    begin("echo rough > new; git add new");
    succeed({"export", "box"});
    commitOnHost("echo polished > new");
    succeed({"update", "box"});
    EXPECT_EQ(agent("git status --short; cat new"), "polished\n");
}

TEST_F(UpdateKeeps, TheAgentsCommitsWhenTheUserRewritesHistory)
{
    begin("sed -i 2s/.*/agent/ a; git commit -qam agent");
    host("sed -i 29s/.*/user/ a; git commit -qa --amend -m again; git reflog expire --expire=now --all; git "
         "gc -q "
         "--prune=now");
    EXPECT_THAT(refused({"export", "box", "--branch", "fix"}, 1), HasSubstr("update the sandbox"));
    succeed({"update", "box"});
    EXPECT_EQ(agent("git status --short; git show HEAD:a | grep '[a-z]'"), "agent\nuser\n");
    succeed({"export", "box", "--branch", "fix"});
    EXPECT_EQ(host("git diff --numstat main fix"), "1\t1\ta\n");
}

TEST_F(UpdateKeeps, TheAgentsRebaseByWritingNothing)
{
    begin("echo 1 >> a; git commit -qam one; GIT_SEQUENCE_EDITOR='sed -i s/pick/edit/' git rebase -qi HEAD^");
    commitOnHost("echo user >> b");
    const auto before = agent(listTree);
    EXPECT_THAT(refused({"update", "box"}, 3), HasSubstr("in the middle of a merge or rebase"));
    EXPECT_EQ(agent(listTree), before);
    agent("git rebase --continue");
    succeed({"update", "box"});
    EXPECT_EQ(agent("git status --short; tail -1 b"), "user\n");
}

TEST_F(UpdateKeeps, AWriteToAFileThatWasOpen)
{
    auto running = paused("exec 3>>a 4<b", "echo late >&3; tail -2 a; tail -1 <&4; tail -1 b");
    host("echo user | tee -a a >> b");
    succeed({"update", "box"});
    EXPECT_THAT(running.finish("\n").out, testing::EndsWith("user\nlate\n30\nuser\n"));
}

TEST_F(UpdateKeeps, AFileThatIsOpenForWritingFromBeingDeleted)
{
    auto running = paused("exec 3>>a", ":");
    host("rm a");
    EXPECT_THAT(refused({"update", "box"}, 3), HasSubstr("has it open for writing"));
    running.finish("\n");
    EXPECT_EQ(succeed({"update", "box"}), "updated a\n");
}

TEST_F(UpdateKeeps, AWorktreeInTheProjectInStep)
{
    host("git worktree add -q tree -b tree");
    begin("echo agent > new");
    host("cd tree; echo user >> a; git commit -qam user");
    succeed({"update", "box"});
    EXPECT_EQ(agent("git -C tree status --short; git rev-parse tree main"), host("git rev-parse tree main"));
}

using ToABranch = Committed;

TEST_F(ToABranch, NothingMovesUnderARebaseOrABisection)
{
    begin("echo 1 > x");
    succeed({"export", "box", "--branch", "fix"});
    agent("echo 2 > y");
    const auto tip = host("git rev-parse fix");
    for (const auto& [enter, leave] : std::map<std::string, std::string>{
             {"GIT_SEQUENCE_EDITOR='sed -i s/pick/edit/' git rebase -qi main", "git rebase --abort"},
             {"git bisect start; git switch -q --detach", "git bisect reset"}}) {
        host("git worktree add -q ~/other fix; cd ~/other; " + enter);
        EXPECT_THAT(refused({"export", "box", "--branch", "fix"}, 3), HasSubstr("under way"));
        EXPECT_THAT(refused({"undo", "box"}, 3), HasSubstr("under way"));
        EXPECT_EQ(host("git rev-parse fix"), tip);
        host("(cd ~/other; " + leave + "); git worktree remove ~/other");
    }
    succeed({"export", "box", "--branch", "fix"});
}

TEST_F(ToABranch, OtherLineEndsConflictWithNothing)
{
    commitOnHost("echo '* text eol=crlf' > .gitattributes");
    host("sed -i 29s/.*/mine/ a");
    begin("sed -i 2s/.*/agent/ a; rm b; mv c d; echo more >> d");
    succeed({"export", "box", "--branch", "fix"});
    EXPECT_EQ(host("git show fix:a | grep '[a-z]'; git ls-tree --name-only fix; git show fix:d | tail -2"),
              "agent\n.gitattributes\na\nd\n30\nmore\n");
}

TEST_F(ToABranch, WhatIsInNoCommitIsNotCalledExported)
{
    host("sed -i 2s/.*/mine/ a");
    begin("sed -i 2s/.*/agent/ a; chmod 600 b");
    EXPECT_EQ(succeed({"export", "box", "--branch", "fix", "--mine", "a"}), "");
    EXPECT_EQ(host("git branch --list fix"), "");
    EXPECT_THAT(changes(), ElementsAre("modified a", "modified b"));
    EXPECT_EQ(succeed({"export", "box", "a", "--branch", "fix", "--theirs", "a"}), "exported a\n");
}

TEST_F(ToABranch, OnceMergedItsLinesAreTheUsersToChange)
{
    const std::string squash = "git merge -q --squash fix; git commit -qm squashed";
    for (const auto& merge : {std::string("git merge -q fix"), squash,
                              "sed -i 2s/.*/early/ a; git commit -qam early; " + squash}) {
        begin("echo agent >> a");
        succeed({"export", "box", "--branch", "fix"});
        host(merge + "; git branch -qD fix");
        commitOnHost("sed -i s/agent/corrected/ a; echo user >> a");
        EXPECT_THAT(paddock({"diff", "box"}).err, Not(HasSubstr("was deleted"))) << merge;
        succeed({"update", "box"});
        EXPECT_EQ(agent("cat a"), project.read("a"));
        succeed({"rm", "box"});
    }
    begin("echo agent >> a");
    succeed({"export", "box", "--branch", "fix"});
    commitOnHost("echo unrelated >> a");
    refused({"update", "box"}, 3);
}

TEST_F(ToABranch, AGitThatOutlivesTheDaemonStillCounts)
{
    begin("echo 1 > x");
    const auto killingTheDaemon = [&](const Words& arguments) {
        project.write(".git/hooks/reference-transaction",
                      "#!/bin/sh\n[ $1 = prepared ] && rm $0 2>&- || exit 0\nkill -9 " +
                          json({"daemon", "status", "--json"})["pid"].dump() + "\nread -r _ < ~/go\n",
                      0755);
        EXPECT_NE(paddock(arguments).status, 0);
        // The next daemon starts while git has yet to move the branch.
        succeed({"ls"});
        host("echo > ~/go");
    };
    host("mkfifo ~/go");
    killingTheDaemon({"export", "box", "--branch", "fix"});
    EXPECT_THAT(changes(), IsEmpty());
    EXPECT_EQ(host("git show fix:x"), "1\n");
    killingTheDaemon({"undo", "box"});
    EXPECT_THAT(changes(), ElementsAre("added x"));
    EXPECT_EQ(host("git branch --list fix"), "");
}

using Exports = Committed;

TEST_F(Exports, SayWhatTheyDelete)
{
    begin("rm a; echo 1 > b");
    EXPECT_EQ(succeed({"export", "box", "--dry-run"}), "would delete a\nwould export b\n");
    EXPECT_EQ(succeed({"export", "box"}), "deleted a\nexported b\n");
}

TEST_F(Exports, OfSeveralSandboxesAndTheirUndoTakeTurns)
{
    host(R"(for n in 1 2 3 4 5 6; do paddock run --name s$n -- sed -i "$((n * 4))s/.*/by$n/" a; done
            paddock run --name other -- sed -i 1s/.*/other/ b; paddock export other)");
    host("for n in 1 2 3 4 5 6; do paddock export s$n & all+=\" $!\"; done; paddock undo other;"
         "for pid in $all; do wait $pid; done");
    EXPECT_EQ(host("grep -h '[a-z]' a b | xargs"), "by1 by2 by3 by4 by5 by6\n");
}

TEST_F(Exports, DoNotTakeAnotherThatIsUnderWayForTheUsersWork)
{
    for (int round = 0; round < 4; ++round) {
        host(R"(for n in 1 2 3 4 5 6 7; do paddock run --name s$n -- sed -i "$((n * 4))s/.*/by$n/" a; done
                for n in 1 2 3 4 5 6 7; do paddock export s$n & done; wait)");
        ASSERT_EQ(host("grep -c by a"), "7\n");
        host("git checkout -q a; for n in 1 2 3 4 5 6 7; do paddock rm --purge s$n; done");
    }
}

/// The user has read changes to the lines 2 and 29 of `a`, and to `b`.
class OnlyWhatWasSeen : public Committed {
protected:
    void SetUp() override
    {
        Committed::SetUp();
        begin("sed -i '2s/.*/early/; 29s/.*/late/' a; echo read >> b");
        hunk = hunkOf("a", 0);
    }

    /// Neither a new file nor a further edit goes out, and what was read does.
    void expectItHolds(const std::string& wordsOfA)
    {
        agent("echo sly > new");
        EXPECT_THAT(refused({"export", "box"}, 3), HasSubstr("new has changed"));
        refused({"export", "box", "new", "--branch", "fix"}, 3);
        agent("rm new; echo sly >> a");
        EXPECT_THAT(refused({"export", "box", "a"}, 3), HasSubstr("a has changed"));
        agent("sed -i '$d' a");
        succeed({"export", "box"});
        EXPECT_EQ(host("grep '[a-z]' a | xargs"), wordsOfA + '\n');
    }

    std::string hunk;
};

TEST_F(OnlyWhatWasSeen, AfterAnExport)
{
    succeed({"export", "box", "b", "--hunk", hunk});
    expectItHolds("early late");
}

TEST_F(OnlyWhatWasSeen, AfterAnUndo)
{
    succeed({"export", "box", "--branch", "first"});
    EXPECT_THAT(changes(), IsEmpty());
    succeed({"undo", "box"});
    expectItHolds("early late");
}

TEST_F(OnlyWhatWasSeen, AfterADiscard)
{
    succeed({"discard", "box", "--hunk", hunk});
    expectItHolds("late");
}

TEST_F(OnlyWhatWasSeen, AfterADiscardIsTakenBack)
{
    agent("echo sly >> c");
    succeed({"discard", "box", "."});
    succeed({"discard", "box", "--undo"});
    EXPECT_THAT(refused({"export", "box"}, 3), HasSubstr("c has changed"));
    succeed({"discard", "box", "c"});
    expectItHolds("early late");
}

TEST_F(OnlyWhatWasSeen, AfterAnUpdate)
{
    agent("cp a ~/stale; echo sly >> c");
    commitOnHost("sed -i 15s/.*/user/ a c");
    succeed({"update", "box"});
    EXPECT_THAT(refused({"export", "box"}, 3), HasSubstr("c has changed"));
    // What was read before would now take the user's edit out again.
    agent("sed -i '$d' c; cp a ~/merged; cp ~/stale a");
    EXPECT_THAT(refused({"export", "box"}, 3), HasSubstr("a has changed"));
    agent("cp ~/merged a");
    expectItHolds("early user late");
}

TEST_F(OnlyWhatWasSeen, AfterARestore)
{
    succeed({"snapshot", "box", "read"});
    agent("echo more >> a");
    succeed({"restore", "box", "read"});
    expectItHolds("early late");
}

TEST_F(OnlyWhatWasSeen, AfterTheUsersOwnEdit)
{
    host("sed -i 15s/.*/user/ $(paddock open box --print)/a; paddock open box --close");
    expectItHolds("early user late");
}

} // namespace
} // namespace paddock::test
