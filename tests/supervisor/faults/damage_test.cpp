#include "tests/supervisor/faults/fault_test.h"

#include "core/base/sys/files.h"
#include "core/record/database/database.h"

#include <random>
#include <unistd.h>

namespace paddock::test {

using testing::HasSubstr;

class Damage : public FaultTest {
protected:
    static constexpr std::size_t page = 4096;

    void SetUp() override
    {
        ASSERT_EQ(
            inside("echo work > file; for i in $(seq 60); do /bin/true; done", {"--name", "box"}).status, 0);
        succeed({"block", "box", "docs.example.test", "--for", "project"});
        EXPECT_EQ(paddock({"daemon", "stop"}).status, 0);
        sound = paddockHome.read("state/paddock.db");
    }

    std::int64_t numberFrom(const std::string& sql) const
    {
        std::int64_t number = 0;
        must(must(database::Database::open(stateFolder() + "/paddock.db"))
                 .run(sql, {}, [&](const database::Row& row) { number = row.number(0); }));
        return number;
    }

    std::string withGarbage(std::size_t from, std::size_t length, unsigned seed = 0) const
    {
        std::string bytes = sound;
        std::mt19937 random(seed);
        std::generate_n(bytes.begin() + from, length, [&] { return static_cast<char>(random()); });
        return bytes;
    }

    /// Starts a daemon on a database of these bytes, and leaves it running.
    void expectRepair(const std::string& bytes) const
    {
        ASSERT_EQ(outside("paddock daemon stop; cd $PADDOCK_HOME/state; rm -f paddock.db* daemon.log").status,
                  0);
        paddockHome.write("state/paddock.db", bytes);
        const Outcome first = paddock({"diff", "box"});
        EXPECT_THAT(first.out, HasSubstr("+work")) << first;
        EXPECT_THAT(first.err, HasSubstr("database was damaged"));
        EXPECT_TRUE(outside("cat $PADDOCK_HOME/state/paddock.db.damaged-??????").out == bytes);
        EXPECT_THAT(paddockHome.read("state/daemon.log"), HasSubstr("paddock.db.damaged-"));
        EXPECT_THAT(listed("box")["notices"].dump(), HasSubstr("paddock.db.damaged-"));
        EXPECT_EQ(succeed({"exec", "box", "--", "cat", "file"}), "work\n");
    }

    std::string sound;
};

TEST_F(Damage, ABadHeaderLosesNoRow)
{
    EXPECT_EQ(paddock({"ls"}).err, "");
    expectRepair(withGarbage(0, 100));
    EXPECT_THAT(succeed({"grants"}), HasSubstr("docs.example.test"));
    EXPECT_EQ(events("box", "exec").size(), 63U);
    succeed({"audit", "box", "--verify"});
    succeed({"daemon", "stop"});
    EXPECT_EQ(paddock({"ls"}).err, "");
}

TEST_F(Damage, ATruncatedFileKeepsWhatIsBeforeTheCut)
{
    expectRepair(sound.substr(0, sound.size() - page - 100));
    EXPECT_THAT(succeed({"grants"}), HasSubstr("docs.example.test"));
    EXPECT_GT(events("box", "exec").size(), 10U);
    for (const std::size_t size : {sound.size() - 1, sound.size() / 2, page, std::size_t{50}, std::size_t{1}})
        expectRepair(sound.substr(0, size));
}

TEST_F(Damage, GarbagePagesLoseNoWorkspace)
{
    const auto sandboxes = numberFrom("SELECT rootpage FROM sqlite_schema WHERE name = 'sandboxes'");
    expectRepair(withGarbage((sandboxes - 1) * page, page));
    EXPECT_THAT(succeed({"grants"}), HasSubstr("docs.example.test"));
    expectRepair(withGarbage(0, sound.size()));
    for (unsigned seed = 0; seed < 4; ++seed) {
        SCOPED_TRACE(seed);
        expectRepair(withGarbage(std::mt19937(seed)() % (sound.size() / page - 1) * page, 2 * page, seed));
    }
}

TEST_F(Damage, AnEmptyOrMissingFileLosesNoWorkspace)
{
    for (const std::string loss :
         {": > paddock.db", "rm paddock.db", "rm paddock.db workspaces/*/*/sandbox.json"}) {
        ASSERT_EQ(outside("paddock daemon stop; cd $PADDOCK_HOME/state; " + loss).status, 0);
        EXPECT_THAT(paddock({"ls"}).err,
                    testing::AllOf(HasSubstr("missing from the database"), HasSubstr("denials")));
        const std::string name = json({"ls", "--json"}).at(0)["name"];
        EXPECT_THAT(name, testing::StartsWith(loss.contains("sandbox.json") ? "recovered-" : "box"));
        EXPECT_EQ(succeed({"exec", name, "--", "cat", "file"}), "work\n");
    }
}

TEST_F(Damage, InALargeFileIsRepairedOnceItIsMet)
{
    const auto table = numberFrom("SELECT rootpage FROM sqlite_schema WHERE name = 'events'");
    paddockHome.write("state/paddock.db", withGarbage((table - 1) * page, page));
    ASSERT_EQ(::truncate((stateFolder() + "/paddock.db").c_str(), 20 << 20), 0);
    EXPECT_EQ(paddock({"ls"}).err, "");
    EXPECT_THAT(paddock({"events", "box"}).err, HasSubstr("damaged; run `paddock daemon stop`"));
    // Nothing can be stored now, not even that this sandbox exists.
    EXPECT_EQ(inside("echo later > file", {"--name", "later"}).status, 0);
    EXPECT_THAT(inside("true").err, HasSubstr("damaged; run `paddock daemon stop`"));
    succeed({"daemon", "stop"});

    EXPECT_THAT(paddock({"ls"}).err, HasSubstr("database was damaged"));
    EXPECT_THAT(succeed({"diff", "box"}), HasSubstr("+work"));
    EXPECT_THAT(succeed({"diff", "later"}), HasSubstr("+later"));
    EXPECT_THAT(succeed({"grants"}), HasSubstr("docs.example.test"));
}

TEST_F(Damage, NothingRunsUnrecordedOnAFileThatIsReadOnlyOrDeleted)
{
    ASSERT_EQ(outside("chmod 400 $PADDOCK_HOME/state/paddock.db").status, 0);
    const Outcome refused = inside("echo ran");
    EXPECT_EQ(refused.out, "");
    EXPECT_THAT(refused.err, HasSubstr("paddock.db: it is read-only"));
    ASSERT_EQ(outside("chmod u+w $PADDOCK_HOME/state/paddock.db*").status, 0);
    EXPECT_EQ(inside("echo ran").out, "ran\n");

    ASSERT_EQ(outside("rm $PADDOCK_HOME/state/paddock.db*").status, 0);
    EXPECT_THAT(paddock({"block", "box", "other.example.test", "--for", "project"}).err,
                HasSubstr("has been deleted"));
    EXPECT_THAT(inside("echo ran").err, HasSubstr("has been deleted"));
    succeed({"daemon", "stop"});
    EXPECT_EQ(succeed({"exec", "box", "--", "cat", "file"}), "work\n");
}

TEST_F(Damage, DeletingTheRunFolderNeverGivesTwoDaemons)
{
    succeed({"run", "--detach", "--name", "live"});
    const pid_t first = daemonPid();
    ASSERT_EQ(outside("rm -r $PADDOCK_HOME/state/run").status, 0);
    EXPECT_EQ(listed("live")["state"], "stopped") << "the first daemon stopped it before the second began";
    EXPECT_NE(daemonPid(), first);
}

TEST_F(Damage, ToAWorkspacesRecordDuringARestartDeletesNothing)
{
    numberFrom("UPDATE sandboxes SET details = json_set(details, '$.state', 'starting')");
    ASSERT_EQ(outside("echo > $PADDOCK_HOME/state/workspaces/sandboxes/*/workspace.json").status, 0);
    EXPECT_THAT(paddock({"diff", "box"}).err, HasSubstr("the sandbox's files are in"));
    EXPECT_THAT(succeed({"ls", "--json"}), testing::Not(HasSubstr("editor's copy")));
    succeed({"daemon", "stop"});
    EXPECT_EQ(outside("cat $PADDOCK_HOME/state/workspaces/sandboxes/*/upper/file").out, "work\n");
}

} // namespace paddock::test
