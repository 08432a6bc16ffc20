#include "tests/isolation/containers/container_test.h"

namespace paddock::test {

using testing::ElementsAre;
using testing::HasSubstr;

class ContainerFiles : public ContainerTest {
protected:
    /// Leaves what only uid 999 can open in the project, the home, /tmp, a volume and the engine's store.
    void writeAsAnotherUser() const
    {
        startBox("box", {"--containers", "--volume", "notes:/notes"});
        in("box", R"(docker run -v $PWD:/a -v $HOME:/b -v /tmp:/c -v /notes:/d -v named:/e $IMAGE sh -ec '
            umask 077
            for top in /a /b /c /d /e /tmp; do
                mkdir -p $top/data/deep; echo rows >$top/data/deep/table; ln -s deep $top/data/link
                chown -hR 999:998 $top/data
            done
            echo changed >/a/notes.txt; chown 999 /a/notes.txt /a /b /c; chmod a+rx /a')");
        ASSERT_EQ(in("box", "cat data/deep/table || echo locked"), "locked\n");
    }

    void expectExported() const
    {
        succeed({"export", "box"});
        EXPECT_EQ(project.read("data/deep/table"), "rows\n");
        EXPECT_EQ(project.read("notes.txt"), "changed\n");
        EXPECT_EQ(outside("find . ! -user $(id -u) -o ! -group $(id -g)").out, "");
    }

    void expectRemovable() const
    {
        succeed({"rm", "box", "--force", "--purge"});
        succeed({"volume", "rm", "notes"});
        succeed({"daemon", "stop"});
        EXPECT_EQ(foreignFiles(), "");
        EXPECT_EQ(outside("ls $PADDOCK_HOME/state/workspaces/sandboxes").out, "");
    }

    const Words written{"data/deep/table added", "data/link added", "notes.txt modified"};
};

TEST_F(ContainerFiles, AreReviewedAndExportedWhileItRuns)
{
    writeAsAnotherUser();
    EXPECT_EQ(changes("box"), written);
    EXPECT_THAT(succeed({"diff", "box"}), HasSubstr("+rows"));
    expectExported();
    expectRemovable();
}

TEST_F(ContainerFiles, AreReviewedAndExportedAfterAPowerCut)
{
    writeAsAnotherUser();
    crashMachine();
    EXPECT_EQ(changes("box"), written);
    EXPECT_EQ(outside("find $PADDOCK_HOME -name upper -exec find {} ! -user $(id -u) ';' 2>/dev/null").out,
              "");
    expectExported();
    expectRemovable();
}

TEST_F(ContainerFiles, KeepTheirOwnersAcrossAStop)
{
    writeAsAnotherUser();
    succeed({"stop", "box"});
    EXPECT_EQ(changes("box"), written);
    EXPECT_EQ(in("box", "docker run --user 999 -v $PWD:/a $IMAGE stat -c %u:%g /a/data/deep/table"),
              "999:998\n");
    EXPECT_EQ(in("box", "cat ~/data/deep/table; test ! -e /tmp/data"), "rows\n");
    expectRemovable();
}

TEST_F(ContainerFiles, AreTheUsersOnceTheGrantHasGone)
{
    writeSettings("system.containers = true\n");
    startBox();
    in("box", "docker run -v $PWD:/a $IMAGE sh -c 'mkdir -m 700 /a/data; echo rows >/a/data/table; chown -R "
              "999 /a/data'");
    succeed({"stop", "box"});
    writeSettings("");
    EXPECT_EQ(in("box", "echo more >>data/table; cat data/table; wc -l </proc/self/uid_map"),
              "rows\nmore\n1\n");
    succeed({"rm", "box", "--force", "--purge"});
    EXPECT_EQ(foreignFiles(), "");
}

TEST_F(ContainerFiles, AreCheckpointedAndDiscarded)
{
    writeAsAnotherUser();
    in("box", R"(echo '{"prompt": "Go on"}' | paddock-ask report working
        docker run --user 999 -v $PWD:/a $IMAGE sh -c 'echo more >>/a/data/deep/table'
        echo '{"reply": "Done."}' | paddock-ask report waiting)");
    EXPECT_THAT(succeed({"diff", "box", "--turn", "1"}), HasSubstr(" rows\n+more\n"));

    succeed({"discard", "box", "data", "notes.txt"});
    EXPECT_THAT(changes("box"), ElementsAre());
    EXPECT_EQ(in("box", "cat notes.txt; ls"), "notes\nnotes.txt\n");

    succeed({"rewind", "box", "1"});
    EXPECT_EQ(changes("box"), written);
    EXPECT_EQ(in("box", "cat data/deep/table"), "rows\n");
    expectRemovable();
}

TEST_F(ContainerFiles, GoWithASandboxThatIsThrownAway)
{
    const Outcome outcome = inside("docker run -v $PWD:/a -v ~:/b $IMAGE sh -ec "
                                   "'mkdir -pm 700 /a/x/y /b/x/y /x/y; chown -R 999 /a /b/x /x'",
                                   {"--rm", "--containers"});
    EXPECT_EQ(outcome.status, 0) << outcome;
    succeed({"daemon", "stop"});
    EXPECT_EQ(foreignFiles(), "");
}

TEST_F(ContainerFiles, CountInTheSandboxsSize)
{
    startBox("box", {"--containers"});
    in("box", "docker run --user 999 $IMAGE sh -c 'mkdir -m 700 /tmp/own; fallocate -l 50M /tmp/own/big'");
    succeed({"stop", "box"});
    const Json usage = must(connectApi().call("storage.usage", Json::object()));
    EXPECT_GT(usage["sandboxes"][0]["bytes"], 50 << 20) << usage.dump();
}

} // namespace paddock::test
