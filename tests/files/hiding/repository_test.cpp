#include "tests/files/hiding/hiding_test.h"

namespace paddock::test {
namespace {

class HiddenInGit : public HidingTest {
protected:
    /// Expects a sound repository that gives nothing away, and returns what the start said.
    std::string expectClean(const Words& options = {"--rm"}) const
    {
        const auto outcome = sandboxed(findCanaries + std::string("; ") + checkRepository, options);
        EXPECT_EQ(outcome.out, "");
        return outcome.err;
    }

    void useGitCrypt() const
    {
        host("git-crypt init; echo '*.secret filter=git-crypt diff=git-crypt' > .gitattributes;"
             "echo CANARY1 > db.secret; git add -A; git commit -qm one; echo CANARY22 > db.secret; git "
             "commit -qam two");
    }
};

TEST_F(HiddenInGit, OnlyWhatGitNeedsComesIn)
{
    host(
        R"(cd .git; mkdir -p tool lfs/logs hooks info; for file in credentials tool/state lfs/logs/1 objects/pack/tmp_1 COMMIT_EDITMSG; do
            echo CANARY > $file; done
        echo "token=$KEY" > hooks/settings.ini; printf '#!/bin/sh\necho hooked\n' > hooks/pre-commit; chmod +x hooks/pre-commit
        echo mine > info/exclude; git config include.path more; printf '[a]\nb = c\ntoken = CANARY\n' > more
        git config alias.up "!curl -H 'Authorization: Bearer $KEY'"; cd ..; touch mine)");
    EXPECT_THAT(expectClean(),
                HasSubstr("repository: .git/credentials, .git/tool, .git/hooks/settings.ini\n"));
    EXPECT_EQ(sandboxed("git status -s; git config a.b; git commit -q --allow-empty -m x 2>&1").out,
              "c\nhooked\n");
}

TEST_F(HiddenInGit, ThePolicyReachesIntoGitOnlyWhereItSaysSo)
{
    host("mkdir -p .git/tool .git/hooks; echo 1 > .git/tool/state; echo 2 > .git/hooks/pre-push");
    project.write("paddock.toml",
                  "[files]\nhide = ['config', 'refs', '.git/hooks']\nreveal = ['.git/tool/state']\n");
    succeed({"trust"});
    EXPECT_EQ(sandboxed("cat .git/tool/state; test ! -e .git/hooks/pre-push; git log --format=%s").out,
              "1\nstart\n");
}

TEST_F(HiddenInGit, AHarmlessStashAndReflogStay)
{
    host("echo A=CANARY > .env; echo 2 > a; git stash -q; echo 3 > a; git commit -qam gone; git reset -q "
         "--hard HEAD~");
    expectClean();
    EXPECT_EQ(sandboxed("git show HEAD@{1}:a; git stash pop -q; cat a").out, "3\n2\n");
}

TEST_F(HiddenInGit, AStashThatHoldsASecretStaysOut)
{
    for (const char* secret : {"echo A=CANARY > .env", "echo password=CANARY22 > db.ini"}) {
        host(std::string("git stash clear;") + secret +
             "; git stash -qu; echo 2 > a; git stash -q; git pack-refs --all");
        const auto before = describeTree(project.path());
        EXPECT_THAT(expectClean(), HasSubstr("Your stash stays out"));
        EXPECT_EQ(describeTree(project.path()), before);
    }
}

TEST_F(HiddenInGit, StrayObjectsStayOutAsTheRepositoryMovesOn)
{
    for (const char* step :
         {"echo A=CANARY1 > .env; git add .env; git reset -q; echo A=CANARY2 > .env",
          "echo 2 > a; git commit -qam two", "git stash -qu; git stash pop -q", "echo 3 > b; git add b",
          ("git add .env; git commit -qm oops; git commit-graph write --reachable; git rm -q --cached .env; "
           "git commit -q --amend -m fine"),
          "echo 4 > a; git commit -qam four"}) {
        host(step);
        EXPECT_THAT(expectClean(), Not(HasSubstr("still readable"))) << step;
    }
}

TEST_F(HiddenInGit, ACommitThatIsTakenBackAfterAStartIsGoneFromTheNext)
{
    host("echo A=CANARY > .env; git add .env; git commit -qm oops");
    EXPECT_THAT(sandboxed(findCanaries).out, HasSubstr("CANARY"));
    host("git reset -q --hard HEAD~");
    expectClean();
}

TEST_F(HiddenInGit, LooseObjectsThatOnlyAPackLeadsToStay)
{
    host("echo 2 > a; git commit -qam two; git rev-parse HEAD | git pack-objects -q .git/objects/pack/pack; "
         "git prune-packed");
    expectClean();
}

TEST_F(HiddenInGit, AStartFromACommitThatNothingLeadsToHasIt)
{
    const auto commit = host("git commit-tree -m lone HEAD^{tree} | tr -d '\\n'");
    expectClean();
    EXPECT_EQ(sandboxed("git log --format=%s", {"--rm", "--from", commit}).out, "lone\n");
}

TEST_F(HiddenInGit, BorrowedObjectsComeInWithoutTheLendersStrays)
{
    host("git clone -q . ~/first; cd ~/first; git gc -q; git clone -q --shared . ~/second; cd ~/second;"
         "echo 2 > a; git -c user.name=A -c user.email=a@example.test commit -qam Two; echo $KEY | git "
         "hash-object -w --stdin;"
         "git clone -q --shared . ~/third");
    const auto inThird = [&](const std::string& script) {
        environment["SCRIPT"] = script;
        return host("cd ~/third; paddock run --rm -- bash -ec \"$SCRIPT\"");
    };
    EXPECT_EQ(inThird("git show HEAD:a HEAD~:a"), "2\n1\n");
    EXPECT_EQ(inThird(findCanaries), "");
    EXPECT_EQ(inThird(checkRepository), "");

    host("git clone -q --bare --shared ~/second bare.git");
    EXPECT_EQ(sandboxed("find bare.git/objects -type f ! -name alternates").out, "");
}

TEST_F(HiddenInGit, WhatHistoryOrAPackHoldsIsNamedAndNotRepacked)
{
    host("echo A=CANARY1 > .env; git add .env; git commit -qm oops; git rm -q --cached .env; git commit -qm "
         "fine;"
         "echo A=CANARY2 > .env; echo password=CANARY33 > db.ini; echo password=CANARY44 > never.ini;"
         "git stash -qu -- db.ini; git gc -q; git stash pop -q; echo n=1 >> db.ini");
    const auto outcome = sandboxed("ls .git/objects/pack");
    EXPECT_THAT(outcome.err, HasSubstr("one of its packs: .env, db.ini\n"));
    EXPECT_EQ(outcome.out, host("ls .git/objects/pack"));
}

TEST_F(HiddenInGit, ALongHistoryIsSearchedAndStaysWhole)
{
    host(
        R"sh(echo A=CANARY1 > .env; git add .env; git commit -qm oops; git rm -q --cached .env; git commit -qm fine
        echo A=CANARY2 > .env; branch=$(git symbolic-ref HEAD)
        { echo "reset $branch"; echo "from $(git rev-parse HEAD)"; for n in $(seq 3100); do
            printf 'commit %s\ncommitter A <a@example.test> %d +0000\ndata 0\n' $branch $((4000000000 + n)); done
        } | git fast-import --quiet; git hash-object -w .env)sh");
    const auto outcome = sandboxed(findCanaries + std::string("; ") + checkRepository);
    EXPECT_EQ(outcome.out, "A=CANARY1\n");
    EXPECT_THAT(outcome.err, HasSubstr("one of its packs: .env\n"));
}

TEST_F(HiddenInGit, OperationsUnderWayCanBeFinished)
{
    host("git branch other; for n in 2 3; do echo $n > f$n; echo $n > a; git add -A; git commit -qm $n; done;"
         "git branch -m picked; git checkout -q --detach other; echo 9 > a; git commit -qam 9");
    const std::string finish = "echo 2 > a; git add a; export GIT_EDITOR=true;";
    host("git cherry-pick other..picked || true; git branch -D picked; rm -rf .git/logs");
    EXPECT_EQ(sandboxed(finish + "git cherry-pick --continue >/dev/null; cat f3").out, "3\n");
    host("git cherry-pick --abort; git checkout -qb side other; echo 8 > a; git commit -qam 8; git checkout "
         "-q --detach @{-1};"
         "echo 7 > g; git add g; git rebase --autostash side || true; rm -rf .git/logs");
    EXPECT_EQ(sandboxed(finish + "git rebase --continue >/dev/null; cat g").out, "7\n");
}

TEST_F(HiddenInGit, SubmodulesNestedRepositoriesAndWorktreesAreTreatedAlike)
{
    host(R"sh(git clone -q . nested; git clone -q --bare . bare.git; git worktree add -q tree
        git -c protocol.file.allow=always submodule -q add "$PWD" libs/sub; git commit -qm sub
        for checkout in nested libs/sub tree; do (cd $checkout; echo A=CANARY > .env; git stash -qu
            echo CANARY > "$(git rev-parse --git-dir)/credentials"); done
        echo CANARY | git -C bare.git hash-object -w --stdin; git -C bare.git remote set-url origin https://CANARY@a.test/r
        cd tree; git checkout -q --detach; echo 2 > a; git commit -qam own; echo 3 > a; git add a)sh");
    expectClean();
    EXPECT_EQ(
        sandboxed(std::string("for checkout in nested libs/sub tree; do (cd $checkout; git status -s;") +
                  checkRepository + "); done")
            .out,
        "M  a\n");
}

TEST_F(HiddenInGit, SplitAndSparseIndexesKnowWhatIsTracked)
{
    host("mkdir in out; for n in $(seq 200); do echo $n > in/$n; done; echo A=1 > in/.env; echo 1 > out/b; "
         "git add -A;"
         "git commit -qm more; git update-index --split-index; git rm -q in/70; echo x > in/150; echo y > "
         "in/new; git add in;"
         "echo A=CANARY > .env.local");
    const std::string look = "git status -s -uno; git ls-files -s | md5sum; cat in/.env";
    EXPECT_EQ(sandboxed(look).out, host(look));
    host("git update-index --no-split-index; git sparse-checkout set --sparse-index in");
    EXPECT_EQ(sandboxed(look).out, host(look));
    expectClean();
}

TEST_F(HiddenInGit, LargeFilesComeInButNotAHiddenOne)
{
    host("git lfs install --local; git lfs track '*.bin' '*.p12'; echo large > x.bin; git add -A; git commit "
         "-qm lfs;"
         "echo CANARY > k.p12; git add k.p12; git reset -q");
    EXPECT_EQ(sandboxed(std::string("rm x.bin; git checkout -q x.bin; cat x.bin;") + findCanaries).out,
              "large\n");
}

TEST_F(HiddenInGit, GitCryptsFilesAreCiphertextAndGitWorks)
{
    useGitCrypt();
    host("echo CANARY > new.secret");
    EXPECT_THAT(expectClean(), HasSubstr("encrypted: db.secret\n"));
    expectClean({"--rm", "--from", "HEAD~"});
    const auto outcome =
        sandboxed("git status -s; head -c 9 db.secret | tail -c 8; test ! -e .git/git-crypt;"
                  "git checkout -q HEAD~; git checkout -q -; echo 2 > a; git commit -qam three",
                  {"--name", "box"});
    EXPECT_EQ(outcome.out, "GITCRYPT");
    succeed({"export", "box"});

    host("echo CANARY333 > db.secret; mv new.secret late.secret; git add -A; git commit -qm four");
    succeed({"update", "box"});
    EXPECT_EQ(agent(std::string("git status -s; ls *.secret;") + findCanaries), "db.secret\nlate.secret\n");
    agent("echo x | tee db.secret > late.secret");
    for (const char* file : {"db.secret", "late.secret"})
        EXPECT_EQ(paddock({"export", "box", file, "--theirs", "."}).status, 3) << file;
    EXPECT_EQ(host("cat a db.secret late.secret"), "2\nCANARY333\nCANARY\n");
}

TEST_F(HiddenInGit, ThePolicyCanHandGitCryptsKeyIn)
{
    useGitCrypt();
    project.write("paddock.toml", "[files]\nreveal = ['.git/git-crypt']\n");
    succeed({"trust"});
    EXPECT_EQ(sandboxed("git status -s -uno; git checkout -q HEAD~; cat db.secret").out, "CANARY1\n");
}

#ifdef PADDOCK_NEW_GIT
TEST_F(HiddenInGit, ReftablesLoseASecretStashAndKeepEveryOtherRef)
{
    environment["PATH"] = PADDOCK_NEW_GIT ":" + environment["PATH"];
    host("git refs migrate --ref-format=reftable; git tag -am v1 v1; git worktree add -q tree; echo A=CANARY "
         "> .env;"
         "git stash -qu -- .env");
    expectClean();
    const std::string look =
        "git for-each-ref refs/heads refs/tags; git symbolic-ref HEAD; git -C tree symbolic-ref HEAD";
    EXPECT_EQ(sandboxed(look + "; git stash list").out, host(look));
}

TEST_F(HiddenInGit, ALinkedWorktreeOfAReftableRepositoryIsWhole)
{
    environment["PATH"] = PADDOCK_NEW_GIT ":" + environment["PATH"];
    host(R"(git refs migrate --ref-format=reftable; echo 2 > a; git stash -q; mkdir ~/main; mv .git a ~/main
        git -C ~/main worktree add -qb topic "$PWD"; echo 3 > a; git commit -qam three)");
    expectClean();
    const std::string look = "git status -sb; git for-each-ref; git stash list";
    EXPECT_EQ(sandboxed(look).out, host(look));
}
#endif

} // namespace
} // namespace paddock::test
