#include "tests/files/export/review_cli_test.h"

namespace paddock::test {
namespace {

using Export = ReviewCliTest;

TEST_F(Export, ByHunkAndByFileFromAnyFolder)
{
    host("mkdir d; seq 30 > d/a; echo b > d/b; echo c > c");
    commitAll();
    begin("sed -i 's/^2$/two/; s/^29$/late/' d/a; echo B > d/b; echo C > c");
    const auto late = hunkOf("d/a", 1);
    EXPECT_THAT(succeed({"diff", "box", "--hunks"}), HasSubstr(late));
    refused({"export", "box", "--dry-run"}, 0);
    succeed({"export", "box", "--hunk", late});
    host("cd d; paddock export box b; paddock export box c");
    EXPECT_EQ(host("sed -n '2p;29p' d/a; cat d/b c"), "2\nlate\nB\nC\n");
    EXPECT_THAT(changes(), ElementsAre("modified d/a"));
    EXPECT_THAT(refused({"export", "box", "--hunk", late}, 3), HasSubstr("no hunk"));
    EXPECT_THAT(refused({"export", "box", "missing"}, 1), HasSubstr("missing has no change"));
    refused({"export", "box", "/etc/passwd"}, 1);
    refused({"export", "box", "--patch", "p", "--branch", "b"}, 2);
    EXPECT_EQ(events("box", "export").size(), 3U);
}

TEST_F(Export, WhatChangedSinceTheDiffIsRefused)
{
    begin("echo shown > a");
    succeed({"diff", "box"});
    agent("echo sly >> a");
    EXPECT_THAT(refused({"export", "box"}, 3), HasSubstr("a has changed in the sandbox since it was shown"));
    succeed({"diff", "box"});
    succeed({"export", "box"});
    EXPECT_EQ(project.read("a"), "shown\nsly\n");
}

TEST_F(Export, TheSandboxHoldsStillWhileTheUserWorksAndConflictsShowBothSides)
{
    host("seq 30 > a; echo 1 > b");
    commitAll();
    host("echo dirty >> a");
    begin("sed -i 's/^2$/agent/' a; git commit -qam work; echo agent > b");
    host("git stash -q; git checkout -qb other; sed -i 's/^20$/user/' a; echo user > b; touch new; git add "
         "-A; git commit -qm user");
    EXPECT_EQ(agent("ls; sed -n 20p a"), "a\nb\n20\n");
    EXPECT_THAT(succeed({"diff", "box"}), Not(HasSubstr("dirty")));

    const auto said = refused({"export", "box"}, 3);
    EXPECT_THAT(said, HasSubstr("mine   | user\n    theirs | agent\n"));
    EXPECT_THAT(said, HasSubstr("--mine or --theirs or --markers"));
    succeed({"export", "box", "--theirs", "."});
    EXPECT_EQ(host("sed -n '2p;20p;$p' a; cat b"), "agent\nuser\n30\nagent\n");
    host("echo later >> b");
    refused({"undo", "box"}, 3);
    host("echo agent > b; paddock undo box; git diff --exit-code");
}

TEST_F(Export, WhatRunsByItselfIsListedAndMustBeNamed)
{
    commitAll();
    begin("echo x > .envrc; echo y > ok; mkfifo pipe; echo z > .git/hooks/pre-commit");
    const auto diff = paddock({"diff", "box"});
    EXPECT_THAT(diff.err, HasSubstr(".envrc: Your shell"));
    EXPECT_THAT(diff.err, HasSubstr(".git/hooks/pre-commit was changed"));
    EXPECT_THAT(paddock({"export", "box"}).err, HasSubstr("left out .envrc"));
    EXPECT_EQ(host("ls -A"), ".git\nok\n");
    refused({"export", "box", ".git/hooks/pre-commit"}, 1);
    succeed({"export", "box", ".envrc"});
    EXPECT_TRUE(project.has(".envrc"));
}

TEST_F(Export, AsAPatchOfManyPagesOrIntoAFolder)
{
    host("echo 1 > a");
    begin("echo 2 > a; head -c 4000000 /dev/urandom > big; echo x > .envrc");
    refused({"export", "box", "--patch", home.path("p")}, 0);
    refused({"export", "box", "--folder", home.path("out")}, 0);
    refused({"export", "box", "--folder", paddockHome.path("state/x")}, 1);
    EXPECT_THAT(changes(), testing::SizeIs(3));
    host("git apply ~/p; diff -r . ~/out");
    EXPECT_EQ(host("md5sum a big; ls -A"), agent("md5sum a big; ls"));
}

TEST_F(Export, ASandboxWithNoProjectExportsIntoAFolder)
{
    project.write("paddock.toml", "version = 1\n[files]\nworkspace = 'empty'\n");
    succeed({"trust"});
    begin("mkdir notes; echo 1 > notes/a");
    refused({"export", "box", "--folder", home.path("out")}, 0);
    EXPECT_THAT(changes(), IsEmpty());
    agent("echo 2 >> notes/a");
    succeed({"diff", "box"});
    refused({"export", "box", "--folder", home.path("out")}, 0);
    EXPECT_EQ(home.read("out/notes/a"), "1\n2\n");
    refused({"undo", "box"}, 0);
    EXPECT_EQ(home.read("out/notes/a"), "1\n");
}

TEST_F(Export, WorkOutlivesItsProject)
{
    host("echo 1 > a");
    begin("echo 2 > a");
    const std::string away = "cd; mv " + project.path() + " moved; ";
    EXPECT_THAT(outside(away + "paddock export box").err, HasSubstr("is gone; export as a patch"));
    must(sys::makeFolders(project.path()));
    EXPECT_EQ(host("cd ~/moved; paddock export box --patch - | git apply; cat a"), "2\n");
}

TEST_F(Export, ALockedFolderIsReadThroughTheHelper)
{
    begin("mkdir -p d/e; echo 1 > d/e/f; chmod 0 d/e/f d/e d");
    EXPECT_THAT(succeed({"diff", "box"}), HasSubstr("+1\n"));
    succeed({"discard", "box", "."});
    EXPECT_EQ(agent("ls"), "");
    succeed({"rm", "box"});
}

TEST_F(Export, AChoiceSettlesOnlyTheLinesThatConflict)
{
    host("seq 30 | tee a b");
    begin("sed -i 's/^2$/early/; s/^15$/agent/' a b");
    host("sed -i 's/^29$/late/; s/^15$/user/' a b");
    refused({"export", "box"}, 3);
    succeed({"export", "box", "--mine", "a", "--theirs", "b"});
    EXPECT_EQ(host("grep -h '[a-z]' a b | xargs"), "early user late early agent late\n");
}

TEST_F(Export, APatchReplacesOnlyAPatch)
{
    host("echo 1 > a");
    begin("echo 2 > a");
    EXPECT_THAT(refused({"export", "box", "--patch", "a"}, 1), HasSubstr("is not a patch"));
    succeed({"export", "box", "--patch", home.write("p", "")});
    agent("echo 3 > a");
    succeed({"export", "box", "--patch", home.path("p")});
    EXPECT_THAT(home.read("p"), HasSubstr("+3\n"));
}

TEST_F(Export, AnEmptyDiffCountsAndSoDoesOneBeforeAPartialExport)
{
    host("echo 1 > b");
    begin("true");
    succeed({"diff", "box"});
    agent("echo 2 > b; echo n > n");
    refused({"export", "box"}, 3);
    refused({"export", "box", "b", "n"}, 3);
    succeed({"diff", "box"});
    succeed({"export", "box", "n"});
    agent("echo 3 > b; echo m > n");
    EXPECT_THAT(refused({"export", "box", "b", "n"}, 3), HasSubstr("b has changed"));
    succeed({"diff", "box"});
    succeed({"export", "box", "b", "n"});
    EXPECT_EQ(host("cat b n"), "3\nm\n");
}

} // namespace
} // namespace paddock::test
