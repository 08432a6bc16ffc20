#include "tests/features/turns/turns_test.h"

#include <filesystem>

namespace paddock::test {

/// The parameter is where the agent makes its worktree, as a word of shell.
class WorktreeTurns : public TurnsTest, public testing::WithParamInterface<const char*> {
protected:
    void SetUp() override
    {
        TurnsTest::SetUp();
        outside("echo mine >> kept; echo mine > untracked");
        startBox("box");
        turn("one", "umask 077; git worktree add -q -b fix " + m_folder + "; cd " + m_folder +
                        "; echo one > one.txt; git add .; git commit -qm one; echo 4 >> kept; mkdir build; "
                        "touch build/x");
        m_path = std::filesystem::path(in("box", "cd " + m_folder + "; printf %s $PWD"))
                     .lexically_relative(project.path());
    }

    /// Its files, and what git says of them.
    std::string state(const std::string& name = "box") const
    {
        return in(name, "cd " + m_folder +
                            " 2>/dev/null || { echo none; exit; }; echo *.txt $(git log --format=%s -1) "
                            "$(git status -s)");
    }

    std::string m_folder = GetParam();
    std::string m_path;
};

TEST_P(WorktreeTurns, EachTurnHasWhatItChangedThere)
{
    turn("two", "echo two > two.txt; cd " + m_folder + "; echo more >> one.txt; git commit -qam two");
    turn("three", "git worktree remove --force " + m_folder);
    const auto files = [&](int number) { return turns()[number - 1]["files"].get<Words>(); };
    EXPECT_THAT(files(1), ElementsAre(m_path + "/kept", m_path + "/one.txt"));
    EXPECT_THAT(files(2), testing::UnorderedElementsAre(m_path + "/one.txt", "two.txt"));
    EXPECT_THAT(files(3), IsEmpty());
    EXPECT_EQ(turns()[0]["lines"]["added"], 2);
    EXPECT_EQ(turns()[0]["lines"]["removed"], 0);
    EXPECT_THAT(paddock({"diff", "box", "--turn", "2"}).out,
                testing::AllOf(HasSubstr("+++ b/" + m_path + "/one.txt"), HasSubstr(" one\n+more\n")));
}

TEST_P(WorktreeTurns, ARewindTakesItBackAndCanBeUndone)
{
    turn("two", "cd " + m_folder + "; git commit -qam two; echo two > two.txt");
    EXPECT_THAT(paddock({"diff", "box", "--all"}).out, HasSubstr("+++ b/" + m_path + "/two.txt"));

    const std::string fork = succeed({"rewind", "box", "2", "--fork"});
    EXPECT_EQ(state(fork.substr(0, fork.find('\n'))), "one.txt one M kept\n");
    succeed({"rewind", "box", "2"});
    const std::string backup = json({"snapshots", "box", "--json"}).back()["tag"];
    EXPECT_EQ(state(), "one.txt one M kept\n");
    succeed({"rewind", "box", "1"});
    EXPECT_EQ(state(), "none\n");
    succeed({"restore", "box", backup});
    EXPECT_EQ(state(), "one.txt two.txt two ?? two.txt\n");
}

INSTANTIATE_TEST_SUITE_P(Places, WorktreeTurns,
                         testing::Values("../fix", "~/trees/fix", "/var/tmp/fix", "/dev/shm/fix",
                                         ".agent/worktrees/fix"));

TEST_F(TurnsTest, EditsThatOnlyARewoundWorktreeHadStopARemoval)
{
    for (const std::string name : {"box", "idle"}) {
        startBox(name);
        turn("one",
             std::string("git worktree add -q --detach ~/fix; ") +
                 (name == "box" ? "echo 4 >> ~/fix/kept" : ":"),
             name);
        succeed({"rewind", name, "1"});
        EXPECT_EQ(in(name, "test -e ~/fix || echo gone"), "gone\n");
        succeed({"stop", name});
    }
    EXPECT_THAT(paddock({"rm", "box"}).err, HasSubstr("only in its snapshots"));
    succeed({"rm", "idle"});
}

} // namespace paddock::test
