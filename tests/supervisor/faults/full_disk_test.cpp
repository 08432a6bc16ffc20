#include "tests/supervisor/faults/fault_test.h"

#include "core/base/sys/files.h"

#include <csignal>
#include <poll.h>
#include <sys/mount.h>
#include <unistd.h>

namespace paddock::test {

using testing::HasSubstr;

/// The state is on a small tmpfs, which only this test's own mount namespace has.
class FullDisk : public FaultTest {
protected:
    void SetUp() override
    {
        takeOwnMounts();
        must(check(::mount("small", paddockHome.path().c_str(), "tmpfs", 0, "size=48m"), "mounting a tmpfs"));
        succeed({"run", "--detach", "--name", "box", "--disk", "1G"});
        succeed({"exec", "box", "--", "sh", "-c", "echo work > file"});
        succeed({"allow", "box", "before.example.test", "--for", "project"});
    }

    void fill() const
    {
        ASSERT_THAT(outside("cat /dev/zero >> $PADDOCK_HOME/filler").err, HasSubstr("No space left"));
    }
    void makeRoom() const { must(sys::removeTree(paddockHome.path("filler"))); }
};

TEST_F(FullDisk, RefusesWhatItCannotStoreAndCatchesUpLater)
{
    const pid_t daemon = daemonPid();
    fill();
    for (const Words& refused :
         {Words{"allow", "box", "during.example.test", "--for", "project"},
          Words{"snapshot", "box", "during"}, Words{"run", "--name", "new", "--", "true"},
          Words{"fork", "box", "fork"}, Words{"export", "box"}}) {
        const Outcome outcome = paddock(refused);
        EXPECT_NE(outcome.status, 0) << refused[0];
        EXPECT_THAT(outcome.err, testing::ContainsRegex("disk is full|No space left")) << refused[0];
    }
    EXPECT_EQ(describeTree(project.path()), "");
    EXPECT_EQ(succeed({"exec", "box", "--", "cat", "file"}), "work\n");

    makeRoom();
    succeed({"allow", "box", "after.example.test", "--for", "project"});
    EXPECT_THAT(succeed({"grants"}), testing::AllOf(HasSubstr("before."), HasSubstr("after."),
                                                    testing::Not(HasSubstr("during."))));
    EXPECT_EQ(events("box", "exec").back()["argv"][0], "cat");
    succeed({"audit", "box", "--verify"});
    succeed({"export", "box"});
    EXPECT_EQ(project.read("file"), "work\n");
    succeed({"stop", "box"});
    EXPECT_EQ(json({"ls", "--json"}).size(), 1U);
    EXPECT_EQ(daemonPid(), daemon);
    EXPECT_THAT(leftovers(SIZE_MAX), testing::IsEmpty());
}

TEST_F(FullDisk, LetsANewDaemonAdoptASandboxAndStopIt)
{
    const auto daemon = must(sys::openPidFd(daemonPid()));
    EXPECT_THAT(paddock({"exec", "box", "--", "sh", "-c", "cat /dev/zero > large"}).err,
                HasSubstr("No space left"));
    must(sys::signalPidFd(daemon.get(), SIGKILL));
    ASSERT_TRUE(sys::waitFor(daemon.get(), POLLIN, 30000));
    fill();

    EXPECT_EQ(listed("box")["state"], "running");
    succeed({"export", "box", "file"});
    EXPECT_EQ(project.read("file"), "work\n");
    succeed({"rm", "--force", "--purge", "box"});
    EXPECT_EQ(inside("echo more > file").status, 0);
}

TEST_F(FullDisk, LetsANewDaemonStartSoThatWorkCanBeExportedAndRemoved)
{
    EXPECT_THAT(paddock({"exec", "box", "--", "sh", "-c", "cat /dev/zero > large"}).err,
                HasSubstr("No space left"));
    crashMachine();
    fill();

    EXPECT_EQ(listed("box")["state"], "interrupted");
    EXPECT_THAT(succeed({"grants"}), HasSubstr("before."));
    succeed({"export", "box", "file"});
    EXPECT_EQ(project.read("file"), "work\n");
    succeed({"rm", "--force", "--purge", "box"});
    EXPECT_EQ(inside("echo more > file").status, 0);
    EXPECT_THAT(leftovers(SIZE_MAX), testing::IsEmpty());
}

TEST_F(FullDisk, CanBeEmptiedByRemovingTheSandboxThatFilledIt)
{
    EXPECT_NE(paddock({"exec", "box", "--", "sh", "-c", "cat /dev/zero > large"}).status, 0);
    fill();
    EXPECT_THAT(paddock({"rm", "--force", "box"}).err, HasSubstr("--purge"));
    EXPECT_FALSE(listed("box").is_null()) << "what cannot be put aside stays";
    succeed({"rm", "--force", "--purge", "box"});
    succeed({"daemon", "stop"});
    EXPECT_EQ(json({"ls", "--json"}), Json::array());
    EXPECT_EQ(inside("head -c 20M /dev/zero > large").status, 0);
}

TEST_F(FullDisk, OfTheProjectLeavesAnExportUndone)
{
    must(check(::mount("small", project.path().c_str(), "tmpfs", 0, "size=1m"), "mounting a tmpfs"));
    project.write("a", "mine");
    ASSERT_EQ(inside("echo changed > a; yes | head -c 2M > z", {"--name", "large"}).status, 0);
    const std::string before = describeTree(project.path());
    EXPECT_THAT(paddock({"export", "large"}).err, HasSubstr("No space left"));
    EXPECT_EQ(describeTree(project.path()), before);
    succeed({"export", "large", "a"});
    EXPECT_EQ(project.read("a"), "changed\n");
}

} // namespace paddock::test
