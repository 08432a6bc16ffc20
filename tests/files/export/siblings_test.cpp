// Several repositories in one sandbox.

#include "core/api/types/export.h"
#include "tests/files/export/review_cli_test.h"

namespace paddock::test {
namespace {

/// The sibling is `$LIB` in scripts, and `lib` as a path from the project.
class Siblings : public ReviewCliTest {
protected:
    void SetUp() override
    {
        host("seq 30 > a");
        commitAll();
        inLib("seq 30 > a; echo .env > .gitignore; git init -q; git add -A; git commit -qm first");
    }

    std::string named(const std::string& script) const { return "LIB=" + lib + "; " + script; }
    std::string inLib(const std::string& script) const { return host("cd " + lib + "; " + script); }
    std::string run(const std::string& script) const { return begin(named(script), {"--with", lib}); }
    std::string inBox(const std::string& script, const std::string& name = "box") const
    {
        return succeed({"exec", name, "--", "bash", "-ec", named(script)});
    }
    void editBoth() const { run("sed -i 2s/.*/agent/ a $LIB/a"); }
    /// The lines that are no numbers, in the project and then in the sibling.
    static std::string marks() { return "echo $(grep '[a-z]' a) / $(grep '[a-z]' $LIB/a)"; }
    std::string onHost() const { return host(named(marks())); }

    TempFolder other;
    const std::string lib = "../" + sys::baseName(other.path());
};

TEST_F(Siblings, AreReviewedAndExportedUnderTheirOwnPaths)
{
    run("echo agent >> a; cd $LIB; sed -i '2s/.*/first/; 29s/.*/second/' a; mkdir d; echo n > d/n");
    EXPECT_EQ(onHost(), "/\n");
    EXPECT_THAT(changes(), ElementsAre("modified " + lib + "/a", "added " + lib + "/d/n", "modified a"));
    EXPECT_EQ(listed("box")["changes"], 3);
    EXPECT_EQ(listed("box")["with"],
              Json::array({{{"path", lib}, {"folder", other.path()}, {"destination", nullptr}}}));
    EXPECT_THAT(succeed({"diff", "box"}), HasSubstr("diff --git a/" + lib + "/a b/" + lib + "/a\n"));

    EXPECT_EQ(succeed({"export", "box", "--hunk", hunkOf(lib + "/a", 1)}), "exported " + lib + "/a\n");
    EXPECT_EQ(onHost(), "/ second\n");
    EXPECT_EQ(inLib("paddock export box d"), "exported " + lib + "/d/n\n");
    EXPECT_EQ(succeed({"export", "box", "."}), "exported a\n");
    EXPECT_EQ(succeed({"export", "box", other.path()}), "exported " + lib + "/a\n");
    EXPECT_EQ(onHost(), "agent / first second\n");
    for (const auto& path : {lib + "/a", std::string("a"), lib + "/d/n", lib + "/a"})
        EXPECT_EQ(succeed({"undo", "box"}), "took back " + path + '\n');
    EXPECT_EQ(onHost(), "/\n");

    host("paddock diff box | git apply --unsafe-paths");
    EXPECT_EQ(onHost(), "agent / first second\n");
}

TEST_F(Siblings, AConflictOrAnUnseenChangeInOneWritesToNone)
{
    editBoth();
    inLib("sed -i 2s/.*/mine/ a");
    EXPECT_THAT(refused({"export", "box"}, 3), HasSubstr(lib + "/a "));
    changes();
    inBox("echo late > $LIB/late");
    EXPECT_THAT(refused({"export", "box", "--theirs", lib}, 3), HasSubstr("since it was shown"));
    succeed({"discard", "box", lib + "/late"});
    succeed({"export", "box", "--theirs", lib + "/a"});
    EXPECT_EQ(onHost(), "agent / agent\n");

    inLib("echo later >> a");
    refused({"undo", "box"}, 3);
    inLib("sed -i /later/d a");
    EXPECT_EQ(succeed({"undo", "box"}), "took back a\ntook back " + lib + "/a\n");
    EXPECT_EQ(onHost(), "/ mine\n");
}

TEST_F(Siblings, BranchesAreMadeInAllOrNone)
{
    editBoth();
    const auto branches = [&] { return host("git branch --list fix") + inLib("git branch --list fix"); };
    inLib("git branch fix");
    EXPECT_NE(paddock({"export", "box", "--branch", "fix"}).status, 0);
    inLib("git branch -d fix");
    project.write(".git/hooks/reference-transaction", "#!/bin/sh\n[ $1 != prepared ]\n", 0755);
    EXPECT_NE(paddock({"export", "box", "--branch", "fix"}).status, 0);
    EXPECT_EQ(branches(), "");
    host("rm .git/hooks/reference-transaction");

    succeed({"export", "box", "--branch", "fix"});
    EXPECT_EQ(host("git diff --numstat main fix") + inLib("git diff --numstat main fix"),
              "1\t1\ta\n1\t1\ta\n");
    EXPECT_THAT(changes(), IsEmpty());
    EXPECT_EQ(onHost(), "/\n");
    succeed({"undo", "box"});
    EXPECT_EQ(branches(), "");
    EXPECT_EQ(changes().size(), 2U);
}

TEST_F(Siblings, EachHasItsOwnDestination)
{
    editBoth();
    succeed({"export", "box", lib, "--branch", "fix"});
    EXPECT_EQ(listed("box")["destination"], nullptr);
    EXPECT_EQ(listed("box")["with"][0]["destination"], "fix");
    inBox("sed -i 2s/.*/again/ $LIB/a");
    inLib("echo uncommitted >> a");
    for (const Json& change : json({"diff", "box", "--json"}))
        EXPECT_EQ(change["conflict"], false) << change;
    EXPECT_EQ(succeed({"check", "box", "--", "bash", "-c", named(marks())}), "agent / again\n");
    EXPECT_EQ(succeed({"check", "box", "a", "--", "bash", "-c", named(marks())}), "agent / agent\n");

    auto daemon = connectApi();
    must(daemon.call(api::ReviewExport{.sandbox = "box",
                                       .branch = "fix",
                                       .context = api::Context{.cwd = project.path(), .env = environment},
                                       .ownDestinations = true}));
    EXPECT_EQ(onHost() + inLib("git show fix:a | grep '[a-z]'"), "agent / uncommitted\nagain\n");
    succeed({"undo", "box"});
    EXPECT_EQ(onHost() + inLib("git show fix:a | grep '[a-z]'"), "/ uncommitted\nagent\n");
    succeed({"destination", "box", "--checkout"});
    EXPECT_EQ(listed("box")["with"][0]["destination"], nullptr);
}

TEST_F(Siblings, BranchesAreWholeAfterAKillAtEitherMove)
{
    editBoth();
    for (const auto* repository : {&other, &project}) {
        repository->write(".git/hooks/reference-transaction",
                          "#!/bin/sh\n[ $1 = prepared ] && rm $0 2>&- || exit 0\nkill -9 " +
                              json({"daemon", "status", "--json"})["pid"].dump() + '\n',
                          0755);
        EXPECT_NE(paddock({"export", "box", "--branch", "fix"}).status, 0);
        // The project's is the last move, and its git outlives the daemon.
        const bool stands = repository == &project;
        EXPECT_EQ(changes().size(), stands ? 0U : 2U);
        EXPECT_EQ(host("git branch --list fix") + inLib("git branch --list fix"),
                  stands ? "  fix\n  fix\n" : "");
    }
}

TEST_F(Siblings, TheirSecretsStayOutByTheirOwnRules)
{
    host("echo TOKEN=ours > .env");
    inLib("echo TOKEN=theirs > .env; echo p > private; echo v > fixed");
    other.write("paddock.toml",
                "version = 1\n[files]\nhide = ['private']\nread_only = ['fixed']\nreveal = ['.env']\n");
    project.write("paddock.toml",
                  "version = 1\n[files]\nreveal = ['.env']\nmounts = [{source = '" + other.path() + "'}]\n");
    succeed({"trust"});
    const auto started =
        inside(named("cat .env; ls -A $LIB | xargs; ! echo w > $LIB/fixed && echo mine > $LIB/.env"),
               {"--name", "box", "--with", lib});
    EXPECT_EQ(started.out, "TOKEN=ours\n.git .gitignore a fixed paddock.toml\n") << started;
    EXPECT_THAT(started.err, HasSubstr("Hidden from the sandbox: " + lib + "/.env, " + lib + "/private"));
    paddock({"export", "box", lib + "/.env", "--theirs", "."});
    EXPECT_EQ(other.read(".env"), "TOKEN=theirs\n");
    succeed({"policy", "reveal", "box", lib + "/private"});
    EXPECT_EQ(inBox("cat $LIB/private"), "p\n");
}

TEST_F(Siblings, TheirWorkKeepsTheSandbox)
{
    for (const char* work :
         {"echo x >> a", "echo x >> a; git stash -q",
          "git switch -qc side; echo s > s; git add s; git commit -qm s; git switch -q main",
          "git worktree add -q /tmp/tree -b tree; echo x >> /tmp/tree/a"}) {
        run(std::string("cd $LIB; ") + work);
        EXPECT_THAT(refused({"rm", "box"}, 3), HasSubstr("nowhere else")) << work;
        succeed({"rm", "box", "--force", "--purge"});
    }
    run("cd $LIB; git status --short");
    succeed({"rm", "box"});
    EXPECT_THAT(inside(named("echo x >> $LIB/a"), {"--with", lib}).err, HasSubstr("has 1 changed file"));
}

TEST_F(Siblings, TheirStashIsExportedToThem)
{
    run("cd $LIB; echo stashed >> a; git stash -q");
    const auto said = paddock({"diff", "box"}).err;
    ASSERT_THAT(said, HasSubstr(" in " + lib + " (1 file)"));
    const auto id = said.substr(said.find("--work ") + 7, 7);
    EXPECT_EQ(succeed({"export", "box", "--work", id}), "exported " + lib + "/a\n");
    EXPECT_EQ(onHost(), "/ stashed\n");
    EXPECT_EQ(succeed({"undo", "box"}), "took back " + lib + "/a\n");
}

TEST_F(Siblings, OutlastARemovalACollectionAndACrash)
{
    editBoth();
    succeed({"rm", "box", "--force"});
    succeed({"daemon", "stop"});
    succeed({"gc"});
    succeed({"recover", "box"});
    crashMachine();
    inLib("echo user >> a");
    EXPECT_EQ(inBox(marks() + "; git -C $LIB log --format=%s"), "agent / agent\nfirst\n");
    succeed({"rm", "box", "--force", "--purge"});
    EXPECT_EQ(host("find " + paddockHome.path("state/workspaces") + " -type f"), "");
}

TEST_F(Siblings, AreUpdatedAndDiscardedInARunningSandboxAcrossARestart)
{
    succeed({"run", "--name", "box", "--detach", "--with", lib});
    inBox("sed -i 2s/.*/agent/ a $LIB/a");
    succeed({"daemon", "restart"});
    host("echo user >> a");
    inLib("sed -i 2s/.*/clash/ a");
    refused({"update", "box"}, 3);
    EXPECT_EQ(inBox(marks()), "agent / agent\n");
    inLib("git checkout -q a; echo user >> a; git commit -qam user");
    succeed({"update", "box"});
    EXPECT_EQ(inBox(marks() + "; git -C $LIB rev-parse HEAD"),
              "agent user / agent user\n" + inLib("git rev-parse HEAD"));

    succeed({"discard", "box", "."});
    EXPECT_EQ(inBox(marks()), "user / user\n");
    succeed({"discard", "box", "--undo"});
    EXPECT_EQ(inBox(marks()), "agent user / agent user\n");

    succeed({"stop", "box"});
    inLib("echo again >> a; git commit -qam again");
    succeed({"update", "box"});
    EXPECT_EQ(inBox("git -C $LIB rev-parse HEAD"), inLib("git rev-parse HEAD"));
}

TEST_F(Siblings, ACheckHasTheSelectionAndTheUsersFiles)
{
    editBoth();
    inLib("echo user >> a");
    EXPECT_EQ(succeed({"check", "box", "--", "bash", "-c", named(marks())}), "agent / agent user\n");
    EXPECT_EQ(succeed({"check", "box", "a", "--", "bash", "-c", named(marks())}), "agent / user\n");
}

TEST_F(Siblings, AreInSnapshotsAndForks)
{
    run("echo one >> $LIB/a");
    succeed({"snapshot", "box", "one"});
    inBox("echo two | tee -a a >> $LIB/a");
    succeed({"snapshot", "box", "two"});
    succeed({"fork", "box", "now"});
    succeed({"fork", "box", "then", "--from", "one"});
    EXPECT_EQ(inBox(marks(), "now") + inBox(marks(), "then"), "two / one two\n/ one\n");
    EXPECT_THAT(succeed({"compare", "box", "one", "two"}), HasSubstr("+++ b/" + lib + "/a\n"));

    succeed({"restore", "box", "start", "--no-backup"});
    succeed({"snapshots", "box", "--rm", "two"});
    EXPECT_EQ(inBox(marks()), "/\n");
    EXPECT_THAT(refused({"rm", "box"}, 3), HasSubstr("only in its snapshots (one)"));
    succeed({"restore", "box", "one"});
    EXPECT_THAT(changes(), ElementsAre("modified " + lib + "/a"));
}

TEST_F(Siblings, AreInTurnsAndRewinds)
{
    const auto turn = [](const std::string& word) {
        return R"(echo '{"prompt": "p"}' | paddock-ask report working; echo )" + word +
               " >> $LIB/a; echo '{}' | paddock-ask report waiting; ";
    };
    run(turn("one") + turn("two"));
    EXPECT_EQ(json({"turns", "box", "--json"})[1]["files"], Json::array({lib + "/a"}));
    EXPECT_THAT(succeed({"diff", "box", "--turn", "2"}), testing::EndsWith(" one\n+two\n"));
    succeed({"rewind", "box", "2"});
    EXPECT_EQ(inBox(marks()), "/ one\n");
}

TEST_F(Siblings, AttemptsAreTestedWithTheirWork)
{
    paddockHome.write("config/agents/fixer.toml",
                      "name = 'Fixer'\ncommand = ['sh']\n[run]\ntask = ['-c', '{task}']\n");
    const auto tried = json({"try", "--json", "--agent", "fixer", "--each", "2", "--with", lib, "--test",
                             named("grep fixed $LIB/a"), named("echo fixed >> $LIB/a")});
    for (const int attempt : {0, 1}) {
        EXPECT_EQ(tried[attempt]["passed"], true) << tried;
        EXPECT_EQ(tried[attempt]["files"], 1);
    }
}

TEST_F(Siblings, TheirFoldersCanBeRenamedAndCountAgainstTheDiskLimit)
{
    inLib("mkdir old; seq 9 > old/f");
    run("python3 -c \"import os; os.rename('$LIB/old', '$LIB/new')\"");
    EXPECT_THAT(changes(), ElementsAre("renamed " + lib + "/old/f " + lib + "/new/f"));
    const auto filled = inside(named("head -c 40M /dev/zero > $LIB/big; sleep 600"),
                               {"--rm", "--disk", "20M", "--with", lib});
    EXPECT_THAT(filled.err, HasSubstr("disk"));
}

TEST_F(Siblings, AStartOffersOneButOnlyTheUserBringsItIn)
{
    project.write("package.json", R"({"dependencies": {"lib": "file:)" + lib + "\"}}");
    const auto without = inside(named("test -e $LIB"));
    EXPECT_EQ(without.status, 1);
    EXPECT_THAT(without.err, HasSubstr("start with --with " + lib + '\n'));
    const auto with = inside(named("test -e $LIB"), {"--rm", "--with", lib});
    EXPECT_EQ(with.status, 0);
    EXPECT_THAT(with.err, Not(HasSubstr("--with")));
}

TEST_F(Siblings, OneBehindALinkIsThereUnderBothNames)
{
    host("ln -s " + other.path() + ' ' + lib + "-link");
    EXPECT_EQ(begin(named("echo agent >> $LIB-link/a; tail -1 $LIB/a"), {"--with", lib + "-link"}),
              "agent\n");
    host("rm " + lib + "-link");
}

TEST_F(Siblings, WhatCannotWorkIsRefused)
{
    project.mkdir("inner");
    for (const auto& [folder, cause] :
         std::map<std::string, std::string>{{".", "the project itself"},
                                            {"inner", "inside the project"},
                                            {"..", "it holds"},
                                            {home.path(), "your home folder"},
                                            {paddockHome.path(), "Paddock's own"},
                                            {"/etc", "system's folders"},
                                            {lib + "/a", "not a folder"},
                                            {"../missing", "does not exist"}}) {
        const auto outcome = inside("true", {"--with", folder});
        EXPECT_NE(outcome.status, 0) << folder;
        EXPECT_THAT(outcome.err, HasSubstr(cause));
    }
    EXPECT_EQ(json({"ls", "--json"}), Json::array());
    other.mkdir("part");
    begin("true", {"--with", lib + "/part/", "--with", other.path()});
    EXPECT_EQ(listed("box")["with"].size(), 1U);
}

} // namespace
} // namespace paddock::test
