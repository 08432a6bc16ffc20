#include "core/base/text/words.h"
#include "core/files/review/context.h"
#include "core/files/transfer/discard.h"
#include "core/files/transfer/update.h"
#include "tests/files/review/fault_injection.h"
#include "tests/files/review/review_fixture.h"

#include <climits>
#include <sys/mount.h>

namespace paddock::test {
namespace {

/// Operations that write into a sandbox, with a fault at each of their system calls in turn.
class DeliveryFaults : public ReviewFixture {
protected:
    using Operation = std::function<bool(const review::Access&)>;

    /// Every kind of step, over whiteouts too. The upper layer is written directly, since not every kernel
    /// can mount one that lies in memory.
    void prepare()
    {
        top.mkdir("project");
        onHost("mkdir dir ro was .git; seq 9 > edit; echo 1 > .git/index; echo r > ro/f; chmod 555 ro;"
               "for f in dir/a dir/b file was/w clash; do echo $f > $f; done");
        start();
        shell(box.upper, "mkdir dir new; mknod dir/b c 0 0; mknod was c 0 0; (echo 0; seq 9) > edit;"
                         "echo n > new/n; echo agent > clash");
        onHost(
            "echo mine >> edit; rm -r dir file; echo d > dir; mkdir file; ln -s x file/link; echo 2 > ro/f;"
            "echo user > clash");
    }

    bool update(const review::Access& way) const
    {
        inbound::PreparedCommits commits{
            .files = {{".git/index", "1\n", "2\n"}, {".git/logs/HEAD", {}, "log\n"}}, .heads = {{"", "new"}}};
        return inbound::update(*review, way,
                               {.resolutions = {{"clash", review::Resolution::Project}}, .commits = commits})
            .has_value();
    }
    bool discard(const review::Access& way) const
    {
        return inbound::discard(*review, way, named({"."})).has_value();
    }

    /// What the layers show, and what the review and the ledger say of it.
    std::string state()
    {
        reopen();
        auto layers = box.lower;
        layers.insert(layers.begin(), box.upper);
        auto shown = must(tree::Tree::ofLayers(layers, nullptr));
        std::string all = testing::PrintToString(listed());
        for (std::vector<std::string> paths{""}; !paths.empty();) {
            const auto folder = paths.back();
            paths.pop_back();
            for (const auto& name : must(shown.names(folder))) {
                const auto path = sys::joinPath(folder, name);
                if (const auto mode = must(shown.find(path)).mode) {
                    all += '\n' + path + ' ' + std::to_string(mode) + ' ' + shown.readIfFile(path);
                    paths.push_back(path);
                }
            }
        }
        const auto& ledger = review->context().ledger;
        return all + testing::PrintToString(ledger.heads) + std::to_string(ledger.discarded.size());
    }

    void keepStart() const { shell(top.path(), "cp -a " + box.folder + " start"); }
    void backToStart()
    {
        must(sys::removeTree(box.folder));
        shell(top.path(), "cp -a start " + box.folder);
        reopen();
    }

    /// In the child, and only once it is in a namespace of its own.
    review::Access mount() const
    {
        const auto options = "userxattr,volatile,lowerdir=" + text::join(box.lower, ":") +
                             ",upperdir=" + box.upper + ",workdir=" + box.work;
        const auto at = top.path("mount");
        must(check(::mount("overlay", at.c_str(), "overlay", 0, options.c_str()), "mounting"));
        dropCapabilities();
        return {::open(at.c_str(), O_PATH | O_DIRECTORY)};
    }

    void sweep(const Operation& operation, Fault fault, const std::function<void()>& enter = {})
    {
        const auto before = state();
        keepStart();
        ASSERT_TRUE(operation({}));
        const auto after = state();
        ASSERT_NE(before, after);
        std::set<std::string> outcomes;
        int takenBack = 0;
        bool untouched = false;
        for (int target = 0; !HasFailure(); ++target) {
            SCOPED_TRACE("call " + std::to_string(target));
            if (!untouched)
                backToStart();
            const auto verdict = runWithFault([&] { return operation(access); }, fault, target, {}, enter);
            must(sys::removeTree(box.work + "/work"));
            const bool wasPending = must(review::recover(box));
            EXPECT_FALSE(wasPending && verdict == Failed && fault == Fault::FailOnce)
                << "not taken back at once";
            takenBack += wasPending ? 1 : 0;
            const auto now = state();
            EXPECT_EQ(now, verdict == Succeeded || verdict == NeverReached || now == after ? after : before);
            outcomes.insert(now);
            untouched = now == before && verdict == Killed && !wasPending;
            if (verdict == NeverReached)
                break;
        }
        EXPECT_EQ(outcomes.size(), 2U);
        EXPECT_TRUE(fault == Fault::FailOnce || takenBack > 0);
    }

    void sweepInMemory(const Operation& operation, Fault fault, const std::function<void()>& setUp = [] {})
    {
        inMemory(top, "16M", [&] {
            prepare();
            setUp();
            sweep(operation, fault);
        });
    }

    review::Access access;
};

TEST_F(DeliveryFaults, UpdateSurvivesAKillAtEachCall)
{
    sweepInMemory([&](const auto& way) { return update(way); }, Fault::Kill);
}

TEST_F(DeliveryFaults, UpdateSurvivesTheFailureOfEachCall)
{
    sweepInMemory([&](const auto& way) { return update(way); }, Fault::FailOnce);
}

TEST_F(DeliveryFaults, DiscardSurvivesAKillAtEachCall)
{
    sweepInMemory([&](const auto& way) { return discard(way); }, Fault::Kill);
}

TEST_F(DeliveryFaults, DiscardSurvivesADiskThatStopsAtEachCall)
{
    sweepInMemory([&](const auto& way) { return discard(way); }, Fault::FailFromThenOn);
}

TEST_F(DeliveryFaults, UndoingADiscardSurvivesAKillAtEachCall)
{
    sweepInMemory([&](const auto& way) { return inbound::undiscard(*review, way).has_value(); }, Fault::Kill,
                  [&] { ASSERT_TRUE(discard({})); });
}

TEST_F(DeliveryFaults, UpdateThroughTheMountSurvivesAKillAtEachCall)
{
    prepare();
    top.mkdir("mount");
    sweep([&](const auto& way) { return update(way); }, Fault::Kill,
          [&] {
              enterUserNamespace();
              access = mount();
              // It stays open in this child process, so the file is written in place.
              static const sys::UniqueFd open(::openat(access.mounted, "edit", O_WRONLY | O_APPEND));
          });
}

class DeliveryCrash : public DeliveryFaults {
protected:
    /// Kills an update once it has written its last file, before it counts as done.
    void crashLate()
    {
        const auto written = [&] { return sys::readFile(box.upper + "/ro/f").value_or("") == "2\n"; };
        ASSERT_EQ(runWithFault([&] { return update({}); }, Fault::Kill, INT_MAX, written), Killed);
    }
};

TEST_F(DeliveryCrash, RecoverySurvivesAKillAtEachCall)
{
    inMemory(top, "16M", [&] {
        prepare();
        const auto before = state();
        crashLate();
        ASSERT_NE(state(), before);
        keepStart();
        for (int target = 0; !HasFailure(); ++target) {
            backToStart();
            const auto verdict =
                runWithFault([&] { return review::recover(box).has_value(); }, Fault::Kill, target);
            must(review::recover(box));
            ASSERT_EQ(state(), before) << "call " << target;
            if (verdict == NeverReached)
                break;
        }
    });
}

TEST_F(DeliveryCrash, RecoveryKeepsWhatTheAgentDidMeanwhile)
{
    prepare();
    crashLate();
    inside("echo later >> edit; echo more > file/more");
    EXPECT_TRUE(must(review::recover(box)));
    EXPECT_EQ(inside("tail -1 edit; ls file dir; cat ro/f clash"),
              "later\ndir:\na\n\nfile:\nmore\nr\nagent\n");
}

class BranchFaults : public ReviewFixture {
protected:
    /// Moves a branch of a submodule and then the project's, one way and the other by turns.
    void sweep(Fault fault)
    {
        top.mkdir("project");
        start();
        commitAll();
        onHost("git clone -q . lib");
        const std::string commit(text::trim(onHost("git rev-parse HEAD")));
        const auto environment = sys::currentEnvironment();
        bool made = false;
        const auto operation = [&] {
            auto& context = review->context();
            review::Ledger next;
            if (!made)
                next.branches.insert("b");
            const auto from = made ? commit : "";
            const auto to = made ? "" : commit;
            return context
                .commitWithBranches(next, {{"lib", "b", from, to}, {"", "b", from, to}}, environment)
                .has_value();
        };
        std::set<bool> outcomes;
        for (int target = 0; !HasFailure(); ++target) {
            SCOPED_TRACE("call " + std::to_string(target));
            const auto verdict = runWithFault(operation, fault, target);
            const bool seenAtOnce = sys::exists(project + "/.git/refs/heads/b");
            must(review::recover(box));
            reopen();
            must(review->context().prepare());
            EXPECT_EQ(sys::exists(project + "/.git/refs/heads/b"), seenAtOnce);
            EXPECT_EQ(sys::exists(project + "/lib/.git/refs/heads/b"), seenAtOnce);
            EXPECT_EQ(review->context().ledger.branches.contains("b"), seenAtOnce);
            EXPECT_TRUE(seenAtOnce != made || verdict == Killed || verdict == Failed);
            if (verdict == NeverReached)
                break;
            outcomes.insert(std::exchange(made, seenAtOnce) == seenAtOnce);
        }
        EXPECT_EQ(outcomes.size(), 2U);
    }
};

TEST_F(BranchFaults, BranchesAndLedgerAgreeAfterAKillAtEachCall)
{
    inMemory(top, "16M", [&] { sweep(Fault::Kill); });
}

TEST_F(BranchFaults, BranchesAndLedgerAgreeAfterTheFailureOfEachCall)
{
    inMemory(top, "16M", [&] { sweep(Fault::FailOnce); });
}

} // namespace
} // namespace paddock::test
