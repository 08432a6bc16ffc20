#include "tests/support/world/expect.h"
#include "tests/ui/window/window_test.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QComboBox>
#include <QTest>

namespace paddock::test {
namespace {

using Removed = WindowTest;

TEST_F(Removed, ASandboxComesBackWithItsChangesEvenIfItsNameIsTakenOrIsDeletedForGood)
{
    openOn("work", "echo first > first.txt");
    m_daemon.finished("work");
    click(window(), "Remove…");
    ASSERT_TRUE(says(dialog("Remove work?"), "bring it back for seven days"));
    click(dialog("Remove work?"), "Remove");
    waitForDialogToClose();
    m_daemon.run("work", "echo second > second.txt");
    m_daemon.finished("work");

    click(window(), "Recently removed…");
    ASSERT_TRUE(hasRow("Removed sandboxes", "work .* Not exported"));
    screenshot(dialog("Removed sandboxes"), "removed");
    click(dialog("Removed sandboxes"), "Recover");
    waitForDialogToClose();
    EXPECT_TRUE(until([&] { return window().windowTitle().startsWith("work-2"); }));
    openTab("Changes");
    EXPECT_TRUE(shows("Diff", "first"));

    m_daemon.call("sandbox.remove", {{"sandbox", "work"}, {"force", true}});
    click(window(), "Recently removed…");
    click(dialog("Removed sandboxes"), "Delete for good…");
    ASSERT_TRUE(says(dialog("Delete work for good?"), "not exported"));
    click(dialog("Delete work for good?"), "Delete");
    EXPECT_TRUE(until([&] { return m_daemon.call("sandbox.removed")["sandboxes"].toArray().isEmpty(); }));
    EXPECT_TRUE(m_daemon.tryCall("sandbox.get", {{"sandbox", "work-2"}}));
}

TEST_F(Removed, DiskUseCanBeReachedWithNoSandboxLeft)
{
    openWindow();
    named<QAbstractButton>(window(), "Try it");
    click(window(), "Recently removed…");
    click(dialog("Removed sandboxes"), "Disk use…");
    EXPECT_TRUE(says(dialog("Disk use"), "in all"));
}

TEST_F(Removed, AWorktreeIsReviewedAndExportedFromTheChangesTab)
{
    const std::string start = "git init -q; git config user.name T; git config user.email t@example.test; "
                              "echo one > notes.txt; git add -A; git commit -qm Start";
    ASSERT_EQ(runInProject(start), 0);
    openOn("work", "git worktree add -q ~/'<b>feature' -b feature && echo from-the-worktree >> "
                   "~/'<b>feature/notes.txt'");
    m_daemon.finished("work");
    openTab("Changes");
    ASSERT_TRUE(windowSays("1 other place has work that was not exported"));
    screenshot(window(), "git-work-offered");
    auto& choice = named<QComboBox>(window(), "Work to review");
    EXPECT_THAT(choice.itemText(1).toStdString(), HasSubstr("<b>feature"));
    QTest::keyClick(&choice, Qt::Key_Down);
    ASSERT_TRUE(shows("Diff", "from-the-worktree"));
    screenshot(window(), "git-work");

    click(window(), "Export 1 file");
    ASSERT_TRUE(until([&] { return m_daemon.project().read("notes.txt") == "one\nfrom-the-worktree\n"; }));
    click(window(), "Undo");
    EXPECT_TRUE(until([&] { return m_daemon.project().read("notes.txt") == "one\n"; }));

    click(window(), "Not needed");
    named<QAbstractButton>(window(), "Needed after all");
    EXPECT_FALSE(m_daemon.call("sandbox.leftovers", {{"sandbox", "work"}})["work"].toBool());
}

} // namespace
} // namespace paddock::test
