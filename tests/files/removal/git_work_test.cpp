#include "core/base/sys/sockets.h"
#include "tests/files/removal/removal_test.h"

#include <csignal>
#include <poll.h>

namespace paddock::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// The project also has the submodule `lib`, and the ignored repository `out/tool`.
class GitWork : public RemovalTest {
protected:
    void addRepositories() const
    {
        onHost("git init -q ~/lib; seq 5 > ~/lib/l; git -C ~/lib add l; git -C ~/lib commit -qm Lib;"
               "git submodule -q add ~/lib lib; git commit -qm Lib; git clone -q ~/lib out/tool");
    }

    Words unexported(const std::string& name) const
    {
        Words ids;
        for (const Json& piece : must(connectApi().call("review.work", {{"sandbox", name}})))
            if (piece["unexported"] == true)
                ids.push_back(piece["id"]);
        return ids;
    }

    /// The script leaves the line WORK somewhere that the diff of the sandbox's files does not show.
    void expectWork(const std::string& script, const std::string& file) const
    {
        const Outcome run = inside("set -e; " + script, {});
        ASSERT_EQ(run.status, 0) << run.err;
        const Json all = json({"ls", "--json"});
        ASSERT_EQ(all.size(), 1U) << "an unnamed sandbox is kept";
        const std::string name = all[0]["name"];
        EXPECT_EQ(paddock({"rm", name}).status, 3);

        onHost("echo host > host; git add host; git commit -qm Host");
        succeed({"update", name});
        const Outcome diff = paddock({"diff", name});
        EXPECT_THAT(diff.out, Not(HasSubstr("WORK")));
        const Words ids = unexported(name);
        ASSERT_THAT(ids, Not(IsEmpty())) << diff.err;
        EXPECT_THAT(diff.err, HasSubstr("--work " + ids[0]));
        EXPECT_THAT(succeed({"diff", name, "--work", ids[0]}), HasSubstr("+WORK"));
        succeed({"export", name, "--work", ids[0]});
        EXPECT_THAT(project.read(file), HasSubstr("WORK"));
        EXPECT_EQ(paddock({"rm", name}).status, 0) << paddock({"diff", name}).err;
    }
};

struct Hideout {
    const char* name;
    const char* script;
    const char* file = "new";
};

void PrintTo(const Hideout& hideout, std::ostream* out)
{
    *out << hideout.name;
}

class WorkIn : public GitWork, public testing::WithParamInterface<Hideout> {};

TEST_P(WorkIn, KeepsTheSandboxSurvivesAnUpdateAndCanBeExported)
{
    addRepositories();
    expectWork(std::string("commit() { echo WORK > new; git add new; git commit -qm Work; }; ") +
                   GetParam().script,
               GetParam().file);
}

const std::vector<Hideout> hideouts{
    {"ABranch", "git switch -qc side; commit; git switch -q main"},
    {"APackedBranch", "git switch -qc side; commit; git switch -q main; git gc -q"},
    {"ATag", "git switch -q --detach; commit; git tag -a -m Kept kept; git switch -q main"},
    {"AnyOtherRef",
     "git switch -q --detach; commit; git update-ref refs/backup/one HEAD; git switch -q main"},
    {"ARefToAFile", "git update-ref refs/files/new $(echo WORK | git hash-object -w --stdin)"},
    {"ABranchPushedToATemporaryRemote",
     "git init -q --bare /tmp/r; git remote add r /tmp/r; git switch -qc side; commit; git push -q r side;"
     "git switch -q main; git branch -qD side"},
    {"ACommitThatTheFilesNoLongerShow", "commit; rm new"},
    {"AStash", "echo WORK >> a; git stash -q", "a"},
    {"AnOlderStashOfUntrackedFiles", "echo WORK > new; git stash -qu; echo host > host; git stash -qu"},
    {"TheIndex", "echo WORK > new; git add new; rm new"},
    {"ASubmodulesBranch", "cd lib; git switch -qc side; commit; git checkout -q -", "lib/new"},
    {"ASubmodulesIndex", "cd lib; echo WORK > new; git add new; rm new", "lib/new"},
    {"AnIgnoredRepositorysFiles", "echo WORK >> out/tool/l", "out/tool/l"},
    {"AnIgnoredRepositorysStash", "cd out/tool; echo WORK >> l; git stash -q", "out/tool/l"},
    {"AnIgnoredWorktree", "git worktree add -q .claude/worktrees/f; echo WORK >> .claude/worktrees/f/a", "a"},
    {"AWorktreeInTheHome", "git worktree add -q ~/feature; echo WORK > ~/feature/new"},
    {"AWorktreeThatWasMoved",
     "git worktree add -q ~/feature; echo WORK > ~/feature/new; mv ~/feature ~/moved"},
    {"AWorktreeInTmp", "git worktree add -q '/tmp/deep er/f' -b f; echo WORK > '/tmp/deep er/f/new'"},
    {"AWorktreeInMemory", "git worktree add -q /dev/shm/f; echo WORK > /dev/shm/f/new"},
    {"ADetachedWorktreeWhoseFolderIsGone", "git worktree add -q --detach ~/f; (cd ~/f; commit); rm -r ~/f"},
    {"AWorktreeThatGitHasForgotten",
     "git worktree add -q ~/f; echo WORK > ~/f/new; mv ~/f ~/g; git worktree prune"},
    {"AWorktreeMovedInMemory",
     "git worktree add -q /dev/shm/f; echo WORK > /dev/shm/f/new; mv /dev/shm/f /dev/shm/g"},
    {"AWorktreeInTheGitFolder", "git worktree add -q .git/trees/f; echo WORK > .git/trees/f/new"},
    {"ARepositoryInAWorktree", "git worktree add -q ~/f; git init -q ~/f/sub; cd ~/f/sub; commit", "sub/new"},
    {"AWorktreesEmptySubmodule", "git worktree add -q ~/f; echo WORK > ~/f/lib/new", "lib/new"},
    {"AFileAssumedUnchanged",
     "git worktree add -q ~/f; cd ~/f; git update-index --assume-unchanged a; echo WORK >> a", "a"},
    {"AWorktreeWithoutItsGitFile", "git worktree add -q ~/f; echo WORK > ~/f/new; rm ~/f/.git"},
    {"OneWithoutItInTmp", "git worktree add -q /tmp/f; echo WORK > /tmp/f/new; rm /tmp/f/.git"},
    {"OneWithoutItInMemory",
     "git worktree add -q /dev/shm/f; echo WORK > /dev/shm/f/new; rm /dev/shm/f/.git"},
    {"OneWithoutItInAnIgnoredFolder", "git worktree add -q out/f; echo WORK > out/f/new; rm out/f/.git"},
    {"AFileThatTheAgentExcluded",
     "git worktree add -q ~/f; echo new >> .git/info/exclude; echo WORK > ~/f/new"},
    {"AFolderThatIgnoresItself",
     "git worktree add -q ~/f; cd ~/f; mkdir notes; echo '*' > notes/.gitignore; echo WORK > notes/new",
     "notes/new"},
    {"ANewRepositoryInAnIgnoredFolder", "git init -q experiments/own; cd experiments/own; commit",
     "experiments/own/new"},
    {"ANewRepositoryInTheHome", "git init -q ~/src/parser; cd ~/src/parser; commit", "parser/new"},
    {"TheFilesOfANewRepository", "git init -q ~/parser; echo WORK > ~/parser/new", "parser/new"},
    {"ANewRepositorysWorktree",
     "git init -q ~/parser; cd ~/parser; git commit -q --allow-empty -m Root; git worktree add -q /tmp/f;"
     "echo WORK > /tmp/f/new",
     "parser/new"},
    {"ACloneOfTheProjectInTheHome", "git clone -q . ~/second; echo WORK > ~/second/new"},
    {"ABareClonesWorktree",
     "git clone -q --bare . ~/b.git; git -C ~/b.git worktree add -q ~/f -b f; cd ~/f; commit"},
    {"ACloneOfTheProjectInTmp", "git clone -q . /tmp/second; cd /tmp/second; commit"},
    {"ACopyOfTheProjectInTmp", "cp -a . /tmp/copy; cd /tmp/copy; commit"},
    {"TheFilesOfACopy", "cp -r . /var/tmp/copy; echo WORK >> /var/tmp/copy/a", "a"},
    {"ANewFileInAHiddenCopy", "cp -a . /tmp/.copy; echo WORK > /tmp/.copy/new"},
    {"TheStashOfACopyWithoutReflogs",
     "cp -a . /tmp/copy; cd /tmp/copy; git reflog expire --all --expire=now; echo WORK >> a; git stash -q",
     "a"},
    {"ACopyInAnIgnoredFolder", "cp -a . /tmp/copy; mv /tmp/copy out; cd out/copy; commit", "out/copy/new"},
    {"ACopysWorktree", "cp -a . /tmp/copy; git -C /tmp/copy worktree add -q /tmp/f; echo WORK >> /tmp/f/a",
     "a"},
    {"ACommitThatADetachedHeadLeft", "git switch -q --detach; commit; git switch -q main"},
    {"OneThatASubmoduleUpdateLeft", "(cd lib; git switch -q --detach; commit); git submodule -q update",
     "lib/new"},
    {"ASubmodulesWorktree", "git -C lib worktree add -q ~/f -b f; echo WORK >> ~/f/l", "lib/l"},
};

INSTANTIATE_TEST_SUITE_P(Anywhere, WorkIn, testing::ValuesIn(hideouts), testing::PrintToStringParamName());

TEST_F(GitWork, WhatExistsElsewhereOrWasOnlyBuiltDoesNotStopARemoval)
{
    addRepositories();
    onHost("git branch older; git tag v1; echo staged > staged; git add staged; echo mine >> a; echo mine >> "
           "out/tool/l");
    for (const char* script :
         {"git status; git -C lib status; git -C out/tool status; git branch new; git tag v2; git gc -q",
          "git stash -q; git stash apply -q --index",
          "git worktree add -q ~/clean; mkdir ~/clean/out; echo built > ~/clean/out/program",
          "git init -q out/fixture; cd out/fixture; echo x > x; git add x; git commit -qm X; git worktree "
          "add -q /tmp/w; touch /tmp/w/y",
          "git init -q out/t; cd out/t; git commit -q --allow-empty -m X; git remote add r "
          "https://git.example.test/t",
          "git worktree add -q ~/f; cd ~/f; mkdir node_modules env; echo '*' > env/.gitignore; touch "
          "env/pyvenv.cfg"
          " node_modules/x; echo node_modules >> $(git rev-parse --git-path info/exclude)",
          "for f in ~/.tool/state ~/.cache/x ~/test-repo /tmp/t .claude/worktrees/tmp.x; do (git init -q $f; "
          "cd $f;"
          "echo x > x; git add x; git commit -qm X); done",
          "git clone -q . ~/second; git clone -q . /tmp/second; touch /tmp/second/built",
          "cp -a . /tmp/copy; touch /tmp/copy/out/built; git init -q /tmp/empty; touch /tmp/empty/x",
          "git init -q /tmp/t; cd /tmp/t; cp $OLDPWD/a .; git add a; git commit -qm X; echo y > a;"
          "git reflog expire --all --expire=now; git worktree add -q /tmp/w; echo z > /tmp/w/a",
          "git init -q ~/scratch; cd ~/scratch; git commit -q --allow-empty -m X",
          "git remote add origin https://git.example.test/p; c=$(git commit-tree -m Fetched -p HEAD $(git "
          "write-tree));"
          "git update-ref refs/remotes/origin/theirs $c; git branch theirs $c"}) {
        work("box", script);
        EXPECT_THAT(unexported("box"), IsEmpty()) << script << '\n' << paddock({"diff", "box"}).err;
        EXPECT_EQ(paddock({"rm", "box"}).status, 0) << script;
    }
}

TEST_F(GitWork, ACommitThatWasAmendedRebasedOrResetAwayIsNoWork)
{
    work("box",
         "draft() { echo draft $1 > new; git add new; git commit -qm Draft; }; git switch -q --detach;"
         "draft 1; git reset -q --hard main; draft 2; git rebase -q --onto main HEAD;"
         "draft 3; git switch -qc side; git switch -q main; git branch -qD side; git switch -q --detach;"
         "draft 4; git switch -q main; git checkout -q -; echo WORK > new; git commit -qa --amend -m Final;"
         "git switch -q main");
    const Words ids = unexported("box");
    ASSERT_EQ(ids.size(), 1U);
    EXPECT_THAT(succeed({"diff", "box", "--work", ids[0]}), HasSubstr("+WORK"));
}

TEST_F(GitWork, AWorktreeGoesByTheIgnoreRulesOfTheUsersBranch)
{
    onHost("git switch -qc other; echo made >> .gitignore; git commit -qam Rules; git switch -q main");
    work("box", "git worktree add -q ~/f other; echo built > ~/f/made");
    EXPECT_THAT(unexported("box"), IsEmpty());
}

TEST_F(GitWork, AWorktreesOutputIsNoWorkWhereTheProjectHasALinkOrTheOutputIgnoresItself)
{
    onHost("echo linked >> .gitignore; git commit -qam Rules; ln -s out linked");
    work("box", "git worktree add -q ~/f; cd ~/f; mkdir linked htmlcov; echo built > linked/x.o;"
                "echo '*' > htmlcov/.gitignore; echo built > htmlcov/index.html");
    EXPECT_THAT(unexported("box"), IsEmpty());
    succeed({"exec", "box", "--", "sh", "-c", "echo WORK >> ~/f/a"});
    const Words ids = unexported("box");
    ASSERT_EQ(ids.size(), 1U);
    EXPECT_THAT(succeed({"diff", "box", "--work", ids[0]}), HasSubstr("+WORK"));
}

TEST_F(GitWork, ANewFolderThatIgnoresItselfIsOutputButHidesNoOtherWork)
{
    onHost("mkdir src empty; echo s > src/s; git add src; git commit -qm Source");
    const std::string build = "for f in env deep/er empty; do mkdir -p $f/lib; echo built > $f/lib/x;"
                              "printf '# Made by a tool\\n*\\n' > $f/.gitignore; done;";
    work("built", build);
    EXPECT_EQ(succeed({"diff", "built"}), "");
    EXPECT_EQ(paddock({"rm", "built"}).status, 0);
    succeed({"recover", "built"});
    succeed({"export", "built", "env"});
    EXPECT_EQ(onHost("cat env/lib/x; rm -r env"), "built\n");

    for (const char* script : {"echo '*' > src/.gitignore; echo WORK > src/new",
                               "mkdir logs; printf '*\\n!.gitignore\\n' > logs/.gitignore",
                               "git add -f env/lib; git commit -qm Work"}) {
        work("box", build + script);
        EXPECT_EQ(paddock({"rm", "box"}).status, 3) << script;
        succeed({"rm", "box", "--force"});
    }
}

TEST_F(GitWork, WithoutAReflogACopyStillCountsAndATestsRepositoryStillDoesNot)
{
    onHost("git config core.logAllRefUpdates false; rm -r .git/logs");
    work("box",
         "cp -a . /tmp/copy; mkdir -p /tmp/fake/.git; echo 'ref: refs/heads/main' > /tmp/fake/.git/HEAD;"
         "git init -q /tmp/t; cd /tmp/t; echo x > x; git add x; git -c core.logAllRefUpdates=false commit "
         "-qm X");
    EXPECT_THAT(unexported("box"), IsEmpty());
    in("box", "cd /tmp/copy; echo WORK >> a; git commit -qam Work");
    EXPECT_EQ(paddock({"rm", "box"}).status, 3);
}

TEST_F(GitWork, HundredsOfPiecesCanBeReviewed)
{
    work("box",
         "for n in $(seq 205); do printf 'commit refs/heads/b%s\\ncommitter A <a@example.test> 0 +0000\\n"
         "data 0\\nfrom refs/heads/main^0\\nM 644 inline f%s\\ndata 5\\nWORK\\n\\n' $n $n; done | git "
         "fast-import --quiet");
    const Words ids = unexported("box");
    ASSERT_EQ(ids.size(), 205U);
    EXPECT_THAT(succeed({"diff", "box", "--work", ids.back()}), HasSubstr("+WORK"));
}

TEST_F(GitWork, AWorktreeInMemoryShowsWhileItsSandboxRunsAndOutlastsACrash)
{
    succeed({"run", "--detach", "--name", "box"});
    in("box", "git worktree add -q /dev/shm/gone; touch /dev/shm/gone/x; git worktree add -q /dev/shm/f;"
              "echo WORK > /dev/shm/f/new");
    EXPECT_EQ(unexported("box").size(), 2U);
    EXPECT_EQ(paddock({"rm", "box"}).status, 3);
    in("box", "rm -r /dev/shm/gone; echo LATER > /dev/shm/f/new");
    ASSERT_TRUE(eventually([&] {
        return outside("cat $(find $PADDOCK_HOME -path '*/saved/dev/shm/f/new') /dev/null").out == "LATER\n";
    }));
    crashMachine();
    EXPECT_EQ(in("box", "ls /dev/shm; cat /dev/shm/f/new"), "f\nLATER\n");
}

TEST_F(GitWork, NoForkOrRestoreLosesAWorktreeOutsideTheProject)
{
    const std::string each = "for f in ~/f /tmp/g /dev/shm/h; do ";
    succeed({"run", "--detach", "--name", "box"});
    in("box", each + "git worktree add -q $f; echo one > $f/new; done");
    succeed({"snapshot", "box", "early"});
    in("box", each + "cd $f; git add new; git commit -qm One; echo two > new; done");
    const std::string look = each + "cat $f/new; git -C $f status --short; done";
    const auto thrice = [](const std::string& lines) { return lines + lines + lines; };

    succeed({"fork", "box", "now"});
    succeed({"fork", "box", "then", "--from", "early"});
    succeed({"restore", "box", "early"});
    EXPECT_EQ(in("now", look), thrice("two\n M new\n"));
    EXPECT_EQ(in("then", look), thrice("two\n?? new\n"));
    EXPECT_EQ(in("box", look), thrice("two\n?? new\n"));

    succeed({"restore", "box", "start"});
    onHost("echo host > host");
    succeed({"update", "box"});
    EXPECT_EQ(unexported("box").size(), 3U);
    succeed({"restore", "box", "before-restore-2"});
    EXPECT_EQ(in("box", look), thrice("two\n M new\n"));
}

TEST_F(GitWork, TheCommitsBeneathExportedFilesAreDoneWithButLaterOnesAreNot)
{
    work("box", "sed -i s/^5$/draft/ a; git commit -qam Draft; sed -i s/draft/final/ a");
    EXPECT_THAT(unexported("box"), IsEmpty()) << "the diff shows it";
    succeed({"export", "box"});
    EXPECT_THAT(unexported("box"), IsEmpty());
    in("box", "cp a /tmp/a; sed -i s/final/later/ a; git commit -qam Later; cp /tmp/a a");
    EXPECT_EQ(listed("box")["changes"], 0);
    EXPECT_EQ(paddock({"rm", "box"}).status, 3);
}

TEST_F(GitWork, ANewRepositoryInTheProjectAndCommitsInANewCloneCount)
{
    work("nested",
         "git init -q sub; cd sub; git commit -q --allow-empty -m Root; git switch -qc side; echo WORK > w;"
         "git add w; git commit -qm W; git switch -q main");
    ASSERT_EQ(unexported("nested").size(), 1U);
    EXPECT_THAT(succeed({"diff", "nested", "--work", unexported("nested")[0]}), HasSubstr("+++ b/sub/w"));

    work("clone", "git clone -q --no-hardlinks . out/dep; cd out/dep; git remote set-url origin "
                  "https://git.example.test/dep; echo built > a.o");
    EXPECT_THAT(unexported("clone"), IsEmpty()) << "builds write into what they fetch";
    in("clone", "echo patched >> out/dep/a");
    EXPECT_EQ(paddock({"rm", "clone"}).status, 3);

    work("copy",
         "git clone -q --no-hardlinks . out/copy; cd out/copy; echo x > x; git add x; git commit -qm X");
    EXPECT_EQ(paddock({"rm", "copy"}).status, 3);
}

TEST_F(GitWork, WhatGitCannotReadIsWorkAndNothingOfTheRepositoryRunsOnTheHost)
{
    work("broken", "echo junk > .git/index; echo 'not a setting' >> .git/config");
    EXPECT_EQ(paddock({"rm", "broken"}).status, 3);
    EXPECT_THAT(paddock({"diff", "broken"}).err, HasSubstr("git cannot read it"));

    const std::string canary = home.path("canary");
    work("hooked", "git worktree add -q ~/f; echo WORK >> ~/f/a; echo '* filter=x' > .git/info/attributes;"
                   "git config filter.x.clean 'touch " +
                       canary + " " + project.path("canary") + "; sed s/WORK/FILTERED/'");
    EXPECT_THAT(succeed({"diff", "hooked", "--work", unexported("hooked").at(0)}), HasSubstr("+FILTERED"));
    EXPECT_FALSE(home.has("canary") || project.has("canary"));
    EXPECT_THAT(json({"diff", "hooked", "--json"}), IsEmpty());
}

TEST_F(GitWork, APieceIsExportedAsItWasShownWithFlagsBranchesAndUndo)
{
    succeed({"run", "--detach", "--name", "box"});
    in("box", "echo own > own; git worktree add -q ~/f; cd ~/f; echo one >> a; echo run > .envrc; echo junk "
              "> /tmp/junk");
    succeed({"export", "box"});
    const std::string id = unexported("box").at(0);
    succeed({"diff", "box", "--work", id});
    in("box", "echo two >> ~/f/a");
    EXPECT_EQ(paddock({"export", "box", "--work", id}).status, 3);

    succeed({"diff", "box", "--work", id});
    EXPECT_THAT(paddock({"export", "box", "--work", id}).err, HasSubstr("left out .envrc"));
    EXPECT_EQ(onHost("git status --porcelain"), " M a\n?? own\n");
    succeed({"undo", "box"});
    EXPECT_EQ(onHost("git status --porcelain"), "?? own\n");

    succeed({"export", "box", "--work", id, "--branch", "f", "-m", "F", "a", ".envrc"});
    EXPECT_EQ(onHost("git diff --name-only main f"), ".envrc\na\n");
    EXPECT_THAT(unexported("box"), IsEmpty());
    onHost("git branch -qD f");
    EXPECT_EQ(paddock({"rm", "box"}).status, 3);
    EXPECT_EQ(paddock({"diff", "box", "--work", "0000000"}).status, 1);
}

TEST_F(GitWork, OnlyWorktreesOutlastAStopOrACrashInTmp)
{
    succeed({"run", "--detach", "--name", "box"});
    in("box",
       "git worktree add -q /var/tmp/x/f; echo WORK > /var/tmp/x/f/new; touch /var/tmp/x/junk /tmp/junk");
    crashMachine();
    EXPECT_EQ(in("box", "cat /var/tmp/x/f/new; ls /var/tmp/x; ls /tmp/junk 2>/dev/null || :"), "WORK\nf\n");
}

TEST_F(GitWork, ASnapshotsCommitsAndAWorktreeThatARestoreForgotAreWork)
{
    work("commits",
         "git switch -qc side; echo WORK > new; git add new; git commit -qm Work; git switch -q main");
    succeed({"restore", "commits", "start"});
    EXPECT_THAT(paddock({"rm", "commits"}).err, HasSubstr("only in its snapshots"));

    work("orphan", "git worktree add -q ~/f; echo WORK > ~/f/new");
    succeed({"restore", "orphan", "start"});
    EXPECT_THAT(succeed({"diff", "orphan", "--work", unexported("orphan").at(0)}), HasSubstr("+WORK"));
}

TEST_F(GitWork, WhatTheUserTookOrRejectedIsDoneWith)
{
    const auto expectDone = [&](const std::string& name) {
        EXPECT_EQ(paddock({"rm", name}).status, 0) << name << ": " << paddock({"diff", name}).err;
    };
    work("partly", "echo good > good; echo junk > junk; git add .; git commit -qm Both");
    succeed({"discard", "partly", "junk"});
    succeed({"export", "partly"});
    onHost("git add good; git commit -qm Good; git mv good better; git commit -qm Better");
    succeed({"update", "partly"});
    expectDone("partly");

    work("renamed", "echo content > first; git add .; git commit -qm First; mv first second");
    succeed({"export", "renamed"});
    expectDone("renamed");

    work("worktree", "git worktree add -q ~/f; cd ~/f; echo draft > note; git add .; git commit -qm Draft; "
                     "echo final > note");
    ASSERT_EQ(unexported("worktree").size(), 1U);
    succeed({"export", "worktree", "--work", unexported("worktree")[0]});
    expectDone("worktree");

    work("stash", "git switch -qc side; echo one >> a; git commit -qam One; git switch -q main");
    const std::string id = unexported("stash").at(0);
    succeed({"discard", "stash", "--work", id});
    EXPECT_THAT(unexported("stash"), IsEmpty());
    in("stash", "git switch -q side; echo two >> a; git commit -qam Two; git switch -q main");
    EXPECT_EQ(paddock({"rm", "stash"}).status, 3) << "that was about the earlier commit";
    succeed({"discard", "stash", "--work", id});
    succeed({"discard", "stash", "--work", id, "--undo"});
    EXPECT_EQ(paddock({"rm", "stash"}).status, 3);
    succeed({"discard", "stash", "--work", id});
    expectDone("stash");
}

TEST_F(GitWork, TheSameLinesInAnotherOrderAreWork)
{
    work("box", "git switch -qc side; sed -i 1d a; echo 1 >> a; echo new >> a; git commit -qam Moved; git "
                "switch -q main; echo new >> a");
    succeed({"export", "box"});
    EXPECT_EQ(paddock({"rm", "box"}).status, 3);
}

TEST_F(GitWork, AnExportThatIsTakenBackReturnsEvenIfGitHasLostIt)
{
    work("box", "git switch -qc side; echo WORK > new; git add new; git commit -qm Work; git switch -q main");
    const std::string id = unexported("box").at(0);
    succeed({"export", "box", "--work", id});
    in("box", "git branch -qD side");
    EXPECT_THAT(unexported("box"), IsEmpty());
    succeed({"undo", "box"});
    EXPECT_EQ(paddock({"rm", "box"}).status, 3);
    succeed({"export", "box", "--work", id});
    EXPECT_EQ(project.read("new"), "WORK\n");
}

TEST_F(GitWork, APieceHasTheLineEndsOfTheUsersFiles)
{
    onHost("git config core.autocrlf true");
    work("box", "git worktree add -q ~/f; printf 'WORK\\r\\n' >> ~/f/a");
    succeed({"export", "box", "--work", unexported("box").at(0)});
    EXPECT_EQ(project.read("a"), onHost("seq 20; echo WORK"));
}

TEST_F(GitWork, ATemporaryRepositoryIsNoWorkButCanBeRecovered)
{
    inside("git init -q /tmp/t; cd /tmp/t; echo kept > f; git add f; git commit -qm F", {});
    ASSERT_EQ(removed().size(), 1U);
    const std::string name = removed()[0];
    succeed({"recover", name});
    EXPECT_EQ(in(name, "git -C /tmp/t show HEAD:f"), "kept\n");
}

#ifdef PADDOCK_NEW_GIT
TEST_F(GitWork, AReftableRepositoryIsAskedWithTheGitThatMadeIt)
{
    environment["PATH"] = PADDOCK_NEW_GIT ":" + environment["PATH"];
    onHost("git refs migrate --ref-format=reftable");
    work("clean", "git branch other");
    succeed({"daemon", "stop"});
    succeed({"rm", "clean"});
    expectWork("git -c worktree.useRelativePaths=true worktree add -q ~/f; cd ~/f; echo WORK > new; git add "
               "new; git commit -qm Work",
               "new");
}
#endif

} // namespace
} // namespace paddock::test
