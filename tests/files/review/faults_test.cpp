#include "tests/files/review/fault_injection.h"
#include "tests/files/review/review_fixture.h"

#include <climits>

namespace paddock::test {
namespace {

class Faults : public ReviewFixture {
protected:
    /// Every kind of step. The upper layer is written directly, since not every kernel can mount one
    /// that lies in memory.
    void prepare()
    {
        top.mkdir("project");
        onHost("mkdir dir ro; seq 9 > edit; echo g > dir/gone; echo f > file; echo r > ro/f; chmod 555 ro");
        start();
        shell(box.upper, "mkdir file ro; (echo 0; seq 9) > edit; echo d > dir; ln -s x file/link; seq 3000 > "
                         "ro/f; chmod 555 ro");
        onHost("echo mine >> edit");
        before = describeTree(project);
        changesBefore = listed();
        must(exportEveryStep());
        after = describeTree(project);
        must(review->undo());
        ASSERT_NE(before, after);
        ASSERT_EQ(describeTree(project), before);
    }

    Result<review::Exported> exportEveryStep() const
    {
        return exportAllWith({"dir", "dir/gone", "file", "file/link"});
    }

    int takeBacks = 0;

    /// Whether the export stands. The review has to agree with the project, and nothing may be left over.
    bool settle()
    {
        const bool takenBack = must(review::recover(box));
        EXPECT_FALSE(must(review::recover(box)));
        reopen();
        const auto now = describeTree(project);
        EXPECT_TRUE(now == before || now == after) << now;
        EXPECT_EQ(listed(), now == after ? std::vector<std::string>() : changesBefore);
        takeBacks += takenBack ? 1 : 0;
        return now == after;
    }

    void sweep(Fault fault, bool undoing)
    {
        const auto operation = [&] {
            return undoing ? review->undo().has_value() : exportEveryStep().has_value();
        };
        bool exported = false;
        std::set<bool> outcomes;
        for (int target = 0; !HasFailure(); ++target) {
            SCOPED_TRACE("call " + std::to_string(target));
            if (exported && !undoing)
                must(review->undo());
            else if (!exported && undoing)
                must(exportEveryStep());
            const auto verdict = runWithFault(operation, fault, target);
            if (verdict == Failed && (fault == Fault::FailOnce || fault == Fault::Cancel)) {
                EXPECT_EQ(describeTree(project), undoing ? after : before) << "not taken back at once";
            }
            exported = settle();
            if (verdict == Succeeded || verdict == NeverReached) {
                EXPECT_NE(exported, undoing);
            }
            if (verdict == NeverReached)
                break;
            outcomes.insert(exported);
        }
        EXPECT_EQ(outcomes.size(), 2U);
        EXPECT_TRUE(fault != Fault::Kill || takeBacks > 0);
    }

    void sweepInMemory(Fault fault, bool undoing)
    {
        inMemory(top, "16M", [&] {
            prepare();
            sweep(fault, undoing);
        });
    }

    std::string before;
    std::string after;
    std::vector<std::string> changesBefore;
};

TEST_F(Faults, ExportSurvivesTheFailureOfEachCall)
{
    sweepInMemory(Fault::FailOnce, false);
}

TEST_F(Faults, ExportSurvivesADiskThatStopsAtEachCall)
{
    sweepInMemory(Fault::FailFromThenOn, false);
}

TEST_F(Faults, ExportSurvivesAKillAtEachCall)
{
    sweepInMemory(Fault::Kill, false);
}

TEST_F(Faults, UndoSurvivesAKillAtEachCall)
{
    sweepInMemory(Fault::Kill, true);
}

class Crash : public Faults {
protected:
    /// Kills an export once it has changed every file, before it counts as done.
    void crashLate()
    {
        const auto read = [&](const std::string& name) {
            return sys::readFile(project + '/' + name).value_or("");
        };
        const auto allChanged = [&] {
            return read("edit").starts_with('0') && read("dir") == "d\n" &&
                   read("ro/f").ends_with("3000\n") && sys::readLinkAt(AT_FDCWD, project + "/file/link");
        };
        ASSERT_EQ(
            runWithFault([&] { return exportEveryStep().has_value(); }, Fault::Kill, INT_MAX, allChanged),
            Killed);
    }
};

TEST_F(Crash, RecoverySurvivesAKillAtEachCall)
{
    inMemory(top, "16M", [&] {
        prepare();
        for (int target = 0; !HasFailure(); ++target) {
            SCOPED_TRACE("call " + std::to_string(target));
            crashLate();
            ASSERT_NE(describeTree(project), before);
            const auto verdict =
                runWithFault([&] { return review::recover(box).has_value(); }, Fault::Kill, target);
            ASSERT_FALSE(settle());
            if (verdict == NeverReached)
                break;
        }
    });
}

TEST_F(Crash, RecoveryKeepsWhatTheUserDidAfterIt)
{
    inMemory(top, "16M", [&] {
        prepare();
        crashLate();
        onHost("echo later >> edit");
        must(review::recover(box));
        EXPECT_EQ(onHost("tail -qn1 edit edit.orig; cat file dir/gone"), "later\nmine\nf\ng\n");
    });
}

TEST_F(Faults, ExportIsWholeOrAbsentWhenCancelledAtEachCall)
{
    sweepInMemory(Fault::Cancel, false);
}

TEST_F(Faults, UndoIsWholeOrAbsentWhenCancelledAtEachCall)
{
    sweepInMemory(Fault::Cancel, true);
}

TEST_F(Faults, ExportSurvivesAFullDisk)
{
    inMemory(top, "1M", [&] {
        prepare();
        // The disk has no room at first, and then one page more each time.
        for (int pages = 0; !HasFailure(); ++pages) {
            shell(top.path(), "cat /dev/zero >> filler 2>/dev/null || true; truncate -s -" +
                                  std::to_string(pages * 4096) + " filler");
            const auto exported = exportEveryStep();
            EXPECT_EQ(describeTree(project), exported ? after : before);
            EXPECT_EQ(settle(), exported.has_value());
            if (exported) {
                EXPECT_GT(pages, 4);
                break;
            }
            EXPECT_THAT(exported.error().message(), HasSubstr("No space left"));
        }
    });
}

} // namespace
} // namespace paddock::test
