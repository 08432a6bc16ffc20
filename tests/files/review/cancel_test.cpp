#include "core/base/sys/cancellation.h"
#include "core/files/snapshots/operations.h"
#include "core/files/transfer/discard.h"
#include "core/files/transfer/editor_copy.h"
#include "core/files/transfer/update.h"
#include "tests/files/review/fault_injection.h"
#include "tests/files/review/review_fixture.h"

namespace paddock::test {
namespace {

/// Cancels an operation at each of its system calls in turn.
class Cancelling : public ReviewFixture {
protected:
    static Result<std::shared_ptr<void>> noPause() { return nullptr; }

    /// The sandbox's files and review, its snapshots, and the folders that an operation may leave behind.
    std::string state()
    {
        // Before a new review tidies up. By inode, since one more link to a stored file takes no room.
        const auto stored = shell(
            box.folder,
            "(find review/blobs snapshots -type f -printf '%i\\n' 2>&- || true) | sort -u; ls " + top.path());
        reopen();
        auto all = stored + describeTree(box.upper) + testing::PrintToString(listed());
        for (const auto& snapshot : must(snapshots::SnapshotStore(box).list()))
            all += snapshot.tag;
        return all +
               shell(box.folder,
                     "ls . .. | grep -vx -e review -e snapshots; ls snapshots 2>&1 | grep -x draft || true");
    }

    void sweep(const std::function<bool()>& operation, const std::function<void()>& setUp = [] {})
    {
        inMemory(top, "16M", [&] {
            top.mkdir("project");
            onHost("mkdir dir; seq 9 > edit; echo k > dir/kept; seq 100 150 > moved");
            start();
            shell(box.upper, "(echo 0; seq 9) > edit; mkdir new; seq 3000 > new/file; ln -s edit link");
            shell(box.upper, "mknod moved c 0 0; seq 100 151 > renamed");
            setUp();
            const auto before = state();
            const auto changes = listed();
            ASSERT_THAT(changes, Contains("renamed moved renamed"));
            const auto thenReview = [&] {
                if (operation())
                    return true;
                // Nothing that was cut short may be remembered.
                const sys::CancellationScope shield;
                return listed() != changes;
            };
            int target = 0;
            for (; reopen(), runWithFault(thenReview, Fault::Cancel, target) == Failed; ++target)
                ASSERT_EQ(state(), before) << "call " << target;
            EXPECT_GT(target, 20) << "it passed its point of no return before the work";
            EXPECT_NE(state(), before) << "too late to cancel, so it is done";
        });
    }
};

TEST_F(Cancelling, ASnapshotLeavesNothing)
{
    sweep([&] { return snapshots::take(*review, "tag", snapshots::Reason::User, noPause).has_value(); },
          [&] {
              must(snapshots::take(*review, "first", snapshots::Reason::User, noPause));
              EXPECT_THAT(shell(box.folder, "ls snapshots/data"), testing::Not(IsEmpty()));
              shell(box.upper, "echo later > later");
          });
}

TEST_F(Cancelling, AnExportToANewFolderLeavesNothing)
{
    sweep([&] { return review->exportChanges({.folder = top.path("out/deep")}).has_value(); });
}

TEST_F(Cancelling, ARestoreLeavesTheFiles)
{
    sweep([&] { return snapshots::restore(*review, "tag").has_value(); },
          [&] {
              must(snapshots::take(*review, "tag", snapshots::Reason::User, noPause));
              shell(box.upper, "echo later > later");
          });
}

TEST_F(Cancelling, AForkLeavesNothing)
{
    const auto noHome = [](auto&&...) -> Result<> { return {}; };
    sweep([&] { return snapshots::fork(*review, "now", store, "twin", noPause, noHome).has_value(); });
}

TEST_F(Cancelling, AnUpdateLeavesTheFiles)
{
    sweep([&] { return inbound::update(*review, {}, {}).has_value(); },
          [&] { onHost("echo mine >> edit; echo m > dir/mine"); });
}

TEST_F(Cancelling, ADiscardLeavesTheFiles)
{
    sweep([&] { return inbound::discard(*review, {}, named({"edit", "new"})).has_value(); });
}

TEST_F(Cancelling, ACopyForTheEditorLeavesNothing)
{
    sweep([&] { return inbound::openCopy(*review, {}).has_value(); });
}

} // namespace
} // namespace paddock::test
