#include "tests/files/export/review_cli_test.h"

namespace paddock::test {
namespace {

using Days = ReviewCliTest;
using Update = ReviewCliTest;

TEST_F(Days, ExportSquashMergeUpdateAndExportAgain)
{
    host("seq 40 > a; echo old > old");
    commitAll();
    begin("sed -i 's/^2$/monday/' a; echo new > new; git rm -q old; git add -A; git commit -qm monday");
    succeed({"export", "box", "--branch", "monday"});

    // Before the merge, an update must not take the agent's work for something that the user removed.
    host("sed -i 's/^30$/user/' a; git commit -qam user");
    succeed({"update", "box"});
    EXPECT_EQ(agent("sed -n '2p;30p' a; ls; git status --short"), "monday\nuser\na\nnew\n");
    EXPECT_THAT(changes(), IsEmpty());

    agent("sed -i 's/^monday$/tuesday/' a");
    host("git merge -q --squash monday; git commit -qm squashed; echo colleague > theirs; git add -A; git "
         "commit -qm colleague");
    succeed({"update", "box"});
    EXPECT_EQ(agent("cat theirs; git status --short; git merge-base --is-ancestor " +
                    host("printf '%s HEAD' $(git rev-parse HEAD)")),
              "colleague\n M a\n");
    agent("echo more >> new");
    EXPECT_THAT(changes(), ElementsAre("modified a", "modified new"));
    succeed({"export", "box", "--branch", "tuesday"});
    EXPECT_EQ(host("git log --format=%s main..tuesday; git diff -U0 main tuesday | grep '^[-+][a-z]'"),
              "Change a and new\n-monday\n+tuesday\n+more\n");
    host("git merge -q --ff-only tuesday");
    EXPECT_EQ(host(listTree), agent(listTree));
}

TEST_F(Days, TheSameThroughTheCheckout)
{
    host("seq 40 > a");
    commitAll();
    begin("sed -i 's/^2$/monday/' a");
    succeed({"export", "box"});
    host("sed -i 's/^monday$/polished/' a; git commit -qam monday");
    succeed({"update", "box"});
    EXPECT_EQ(listed("box")["state"], "stopped");
    EXPECT_EQ(agent("git status --short; git rev-parse HEAD"), host("git rev-parse HEAD"));
    agent("sed -i 's/^polished$/tuesday/' a");
    succeed({"export", "box"});
    EXPECT_EQ(host("git diff -U0 | grep '^[-+][a-z]'"), "-polished\n+tuesday\n");
    succeed({"rm", "box"});
}

TEST_F(Update, AConflictWritesNothingAndSecretsStayOut)
{
    host("echo 1 > a; seq 50 > old; echo build/ > .gitignore");
    begin("echo agent > a; echo 51 >> old");
    host("echo user > a; mv old new; echo b > b; echo s > .env; mkdir build; touch build/o");
    const auto before = agent(listTree);
    EXPECT_THAT(refused({"update", "box"}, 3), HasSubstr("mine   | user\n    theirs | agent\n"));
    refused({"update", "box", "--dry-run", "--mine", "a"}, 0);
    EXPECT_EQ(agent(listTree), before);
    refused({"update", "box", "--markers", "a"}, 0);
    EXPECT_EQ(agent("ls -A; cat a; tail -1 new"),
              ".gitignore\na\nb\nnew\n<<<<<<< sandbox\nagent\n=======\nuser\n>>>>>>> project\n51\n");
    agent("echo both > a");
    succeed({"export", "box"});
    EXPECT_EQ(host("cat a .env; tail -1 new"), "both\ns\n51\n");
}

TEST_F(Update, NeverWritesThroughALinkInTheSandbox)
{
    host("mkdir d; echo 1 > d/f");
    home.write("target/f", "mine\n");
    begin("rm -r d; ln -s " + home.path("target") + " d");
    host("echo 2 > d/g");
    EXPECT_THAT(refused({"update", "box", "--mine", "."}, 3), HasSubstr("d is a link"));
    EXPECT_EQ(host("ls ~/target"), "f\n");
}

TEST_F(Update, AReadOnlyPathIsUpdatedOnlyWhileTheSandboxIsStopped)
{
    host("mkdir ro; echo 1 | tee a locked ro/m");
    project.write("paddock.toml", "version = 1\n[files]\nread_only = ['ro', 'locked']\n");
    commitAll();
    succeed({"trust"});
    succeed({"run", "--name", "box", "--detach"});
    host("echo 2 | tee a locked ro/m; git commit -qam two");
    EXPECT_THAT(refused({"update", "box"}, 1), HasSubstr("locked is read-only while the sandbox runs"));
    EXPECT_EQ(agent("cat a locked; test ! -w locked"), "1\n1\n");
    succeed({"stop", "box"});
    EXPECT_EQ(succeed({"update", "box"}), "updated a\nupdated locked\nupdated ro/m\n");
    EXPECT_EQ(agent("cat locked ro/m; git status --short; git log -1 --format=%s; test ! -w locked"),
              "2\n2\ntwo\n");
}

TEST_F(Update, FromStartsAtAnotherCommitAndExportsOnlyTheAgentsWork)
{
    host("seq 30 > a; mkdir was; echo w > was/w; echo t > type; echo cache > .gitignore; echo k > id_rsa");
    commitAll();
    host("git tag v1; sed -i 's/^30$/newer/' a; git rm -qr was type; mkdir type now; touch type/t now/n; git "
         "add -A;"
         "git commit -qm second; echo dirty >> a; touch untracked cache");
    const auto before = describeTree(project.path());
    EXPECT_THAT(paddock({"run", "--from", "nope", "--", "true"}).err, HasSubstr("'nope' is not a commit"));
    EXPECT_EQ(
        begin(
            "git status --short; git log --format=%s; ls; tail -1 a; cat was/w type; sed -i 's/^2$/agent/' a",
            {"--from", "v1"}),
        "start\na\ncache\ntype\nwas\n30\nw\nt\n");
    EXPECT_EQ(describeTree(project.path()), before);
    EXPECT_THAT(changes(), ElementsAre("modified a"));
    succeed({"export", "box", "--branch", "backport"});
    EXPECT_EQ(host("git rev-parse backport^"), host("git rev-parse v1"));
    succeed({"undo", "box"});
    succeed({"export", "box"});
    EXPECT_EQ(host("sed -n '2p;30,$p' a"), "agent\nnewer\ndirty\n");
}

TEST_F(Update, AChoiceSettlesOnlyTheLinesThatConflictAndCanBeTakenBack)
{
    host("seq 30 | tee a b; echo g > gone");
    begin("sed -i 's/^2$/early/; s/^15$/agent/' a b; echo kept > gone");
    host("sed -i 's/^29$/late/; s/^15$/user/' a b; rm gone");
    succeed({"update", "box", "--mine", ".", "--theirs", "b"});
    EXPECT_EQ(agent("grep -h '[a-z]' * | xargs"), "early user late early agent late\n");
    succeed({"discard", "box", "--undo"});
    EXPECT_EQ(agent("grep -h '[a-z]' * | xargs"), "early agent late early agent late kept\n");
}

} // namespace
} // namespace paddock::test
