#include "core/base/sys/files.h"
#include "tests/files/removal/removal_test.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

namespace paddock::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Recover : public RemovalTest {
protected:
    std::string workspaces() const { return onHost("ls $PADDOCK_HOME/state/workspaces/sandboxes | wc -l"); }

    void backdate(const std::string& name, int hours) const
    {
        succeed({"daemon", "stop"});
        home.write("backdate.py", R"(
import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as database:
    database.execute("UPDATE sandboxes SET details = json_set(details, '$.set_aside', "
                     "json_extract(details, '$.set_aside') - ? * 3600000) WHERE name = ?", sys.argv[2:])
)");
        onHost("python3 ~/backdate.py $PADDOCK_HOME/state/paddock.db " + std::to_string(hours) + ' ' + name);
    }
};

TEST_F(Recover, BringsBackFilesSnapshotsUndoAndTheRecordAcrossARestart)
{
    work("box",
         "echo exported >> a; echo draft > draft; mkdir out; echo model > out/model; echo memory > ~/notes");
    succeed({"snapshot", "box", "early"});
    succeed({"export", "box", "a"});
    EXPECT_EQ(paddock({"rm", "box"}).status, 3);
    EXPECT_THAT(paddock({"rm", "box", "--force"}).err, HasSubstr("paddock recover box"));
    EXPECT_TRUE(listed("box").is_null());
    EXPECT_THAT(paddock({"start", "box"}).err, HasSubstr("paddock recover box"));
    EXPECT_EQ(json({"ls", "--removed", "--json"})[0]["work"], true);
    succeed({"daemon", "stop"});

    succeed({"recover", "box"});
    EXPECT_THAT(removed(), IsEmpty());
    EXPECT_EQ(listed("box")["changes"], 1);
    EXPECT_EQ(in("box", "cat draft out/model ~/notes"), "draft\nmodel\nmemory\n");
    EXPECT_THAT(succeed({"snapshots", "box"}), HasSubstr("early"));
    succeed({"undo", "box"});
    EXPECT_EQ(onHost("git status --porcelain"), "");
    succeed({"audit", "box", "--verify"});
    succeed({"daemon", "stop"});
    EXPECT_EQ(listed("box")["changes"], 2);
}

TEST_F(Recover, AnUnnamedRunsIgnoredOutputIsSetAsideUnderANameThatIsNotUsedAgain)
{
    const Outcome first = inside("mkdir out; echo first > out/model", {});
    inside("mkdir out; echo second > out/model", {});
    EXPECT_THAT(json({"ls", "--json"}), IsEmpty());
    const Words names = removed();
    ASSERT_EQ(names.size(), 2U);
    EXPECT_NE(names[0], names[1]);
    EXPECT_THAT(first.err, HasSubstr("paddock recover " + names[1]));
    succeed({"recover", names[1]});
    EXPECT_EQ(in(names[1], "cat out/model"), "first\n");
    EXPECT_FALSE(listed(names[1]).is_null()) << "it stays when it stops again";
}

TEST_F(Recover, ThrowAwaysAndThoseThatChangedNothingGoAtOnce)
{
    inside("echo thrown > new", {"--rm"});
    inside("git status; git log; cat a; echo scratch > /tmp/scratch", {});
    work("idle", "git status");
    succeed({"rm", "idle"});
    work("purged", "echo new > new");
    succeed({"check", "purged", "--", "touch", "made-by-the-check"});
    EXPECT_EQ(paddock({"rm", "purged", "--purge"}).status, 3) << "work still needs --force";
    succeed({"rm", "purged", "--purge", "--force"});
    EXPECT_THAT(removed(), IsEmpty());
    EXPECT_EQ(workspaces(), "0\n");
    EXPECT_EQ(paddock({"recover", "purged"}).status, 1);

    work("reflog", "echo gone >> a; git commit -qam Gone; git reset -q --hard HEAD~");
    succeed({"rm", "reflog"});
    EXPECT_THAT(removed(), ElementsAre("reflog"));
    succeed({"rm", "reflog", "--purge"});
    EXPECT_THAT(removed(), IsEmpty());
    EXPECT_EQ(workspaces(), "0\n");
}

TEST_F(Recover, ANameIsFreeAgainAndTheNewestComesBackFirst)
{
    for (const std::string number : {"1", "2", "3"}) {
        work("box", "echo " + number + " > number");
        succeed({"rm", "box", "--force"});
    }
    const std::string oldest = json({"ls", "--removed", "--json"})[2]["id"];
    succeed({"recover", "box"});
    EXPECT_EQ(in("box", "cat number"), "3\n");
    EXPECT_THAT(paddock({"recover", "box"}).err, HasSubstr("--name"));
    EXPECT_EQ(paddock({"recover", "box", "--name", "no/slash"}).status, 1);
    succeed({"recover", oldest, "--name", "oldest"});
    succeed({"daemon", "stop"});
    EXPECT_EQ(in("oldest", "cat number"), "1\n");
    EXPECT_THAT(removed(), ElementsAre("box"));
}

TEST_F(Recover, GcAllSparesWorkAndNamesIt)
{
    work("output", "mkdir out; echo built > out/program");
    succeed({"rm", "output"});
    work("unexported",
         "git switch -qc side; echo new > new; git add new; git commit -qm New; git switch -q main");
    succeed({"rm", "unexported", "--force"});
    work("branched", "echo more >> a");
    succeed({"export", "branched", "--branch", "fix", "-m", "Fix"});
    succeed({"rm", "branched"});
    onHost("git branch -qD fix");

    succeed({"gc"});
    EXPECT_THAT(removed(), ElementsAre("branched", "unexported", "output"));
    EXPECT_THAT(paddock({"gc", "--all", "--keep-days", "0"}).err,
                HasSubstr("unexported work: unexported, branched"));
    succeed({"daemon", "stop"});
    EXPECT_THAT(removed(), ElementsAre("branched", "unexported"));
    succeed({"recover", "unexported"});
    EXPECT_EQ(in("unexported", "git show side:new"), "new\n");
    EXPECT_THAT(events("unexported", "exec"), testing::Not(IsEmpty()));
}

TEST_F(Recover, SevenDaysAreKeptAndNoMore)
{
    for (const char* name : {"young", "old"}) {
        work(name, "echo new > new");
        succeed({"rm", name, "--force"});
    }
    backdate("young", 7 * 24 - 1);
    backdate("old", 7 * 24 + 1);
    succeed({"gc"});
    EXPECT_THAT(removed(), ElementsAre("young"));
    EXPECT_EQ(workspaces(), "1\n");
}

TEST_F(Recover, PastTheirShareOfTheDiskTheOldestWithoutWorkGo)
{
    const auto ids = [](auto id) { return std::to_string(id) + ' ' + std::to_string(id) + " 1"; };
    const auto uids = ids(::getuid());
    const auto gids = ids(::getgid());
    must(check(::unshare(CLONE_NEWUSER | CLONE_NEWNS), "making namespaces"));
    must(sys::writeFileAt(AT_FDCWD, "/proc/self/setgroups", "deny"));
    must(sys::writeFileAt(AT_FDCWD, "/proc/self/uid_map", uids));
    must(sys::writeFileAt(AT_FDCWD, "/proc/self/gid_map", gids));
    must(check(::mount("small", paddockHome.path().c_str(), "tmpfs", 0, "size=200m"), "mounting a tmpfs"));
    const auto megabytes = [](int count) { return "head -c " + std::to_string(count) + "M /dev/urandom > "; };

    work("precious", megabytes(7) + "data");
    succeed({"rm", "precious", "--force"});
    for (const char* name : {"first", "second"}) {
        work(name, "mkdir out; " + megabytes(7) + "out/big");
        succeed({"rm", name});
    }
    EXPECT_THAT(removed(), ElementsAre("second", "precious"));

    work("large", megabytes(21) + "data");
    EXPECT_THAT(paddock({"rm", "large", "--force"}).err, HasSubstr("unexported work: precious, large"));
    EXPECT_THAT(removed(), ElementsAre("large", "precious"));
    EXPECT_THAT(inside("true").err, HasSubstr("precious, large"));
}

TEST_F(Recover, AnUnnamedSandboxThatALimitStoppedIsKept)
{
    const Outcome outcome = inside("mkdir out; head -c 9M /dev/zero > out/big; sleep 60", {"--disk", "4M"});
    EXPECT_THAT(outcome.err, HasSubstr("its work is kept"));
    EXPECT_EQ(json({"ls", "--json"}).size(), 1U);
}

} // namespace
} // namespace paddock::test
