#include "tests/ui/review/changes_test.h"
#include "ui/review/file_pane.h"
#include "ui/review/review_panes.h"

#include "core/base/sys/files.h"
#include "tests/support/world/expect.h"

#include <QFileDialog>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSignalSpy>

#include <QTest>
#include <sys/file.h>

namespace paddock::ui {
namespace {

using Exporting = ChangesTest;

TEST_F(Exporting, WritesOnlyWhatIsTicked)
{
    project.write("a.txt", "old\n");
    start("echo new > a.txt; echo b > b.txt; echo c > .envrc");
    clickBox("b.txt");
    EXPECT_EQ(project.read("a.txt"), "old\n");
    test::click(view, "Export 1 file");
    ASSERT_TRUE(says("Exported 1 file"));
    EXPECT_EQ(project.read("a.txt"), "new\n");
    EXPECT_FALSE(project.has("b.txt"));
    EXPECT_FALSE(project.has(".envrc"));

    ASSERT_TRUE(test::until([&] { return !test::rowsOf(*list().model()).contains("a.txt"); }));
    open(".envrc");
    press(Qt::Key_Space);
    press(Qt::Key_Return, Qt::ControlModifier);
    EXPECT_TRUE(test::until([&] { return project.has(".envrc"); }));
    EXPECT_FALSE(project.has("b.txt"));
}

TEST_F(Exporting, CanBeCancelledAndThenDoneAgain)
{
    start("echo a > a.txt; echo b > b.txt");
    // An export waits for the project's lock.
    auto lock = test::must(sys::openFolder(project.path()));
    ASSERT_EQ(::flock(lock.get(), LOCK_EX), 0);
    test::click(view, "Export 2 files");
    test::click(view, "Cancel");
    ASSERT_TRUE(says("Cancelled. Nothing was written."));
    lock.reset();
    daemon.call("review.changes", {{"sandbox", "box"}});
    EXPECT_FALSE(project.has("a.txt") || project.has("b.txt"));

    test::click(view, "Export 2 files");
    ASSERT_TRUE(says("Exported 2 files"));
    EXPECT_EQ(project.read("b.txt"), "b\n");
}

TEST_F(Exporting, RefusesWhatChangedAfterItWasRead)
{
    start("echo read > a.txt; echo b > b.txt");
    open("a.txt");
    open("b.txt");
    agent("echo swapped > a.txt");
    // Whether the list knows by now or only the daemon does, nothing is written.
    test::click(view, "Export 2 files");
    ASSERT_TRUE(says("a.txt has changed"));
    row("a.txt, added, Changed since you looked");
    test::click(view, "Export 2 files");
    ASSERT_TRUE(says("a.txt has changed since you looked"));
    screenshot("changes-refused");
    EXPECT_FALSE(project.has("a.txt") || project.has("b.txt"));

    test::click(view, "Look again");
    ASSERT_TRUE(diffShows("+swapped"));
    test::click(view, "Export 2 files");
    ASSERT_TRUE(says("Exported 2 files"));
    EXPECT_EQ(project.read("a.txt"), "swapped\n");
}

TEST_F(Exporting, RefusesALineThatWasAddedOffScreen)
{
    start("seq 500 > long.txt");
    open("long.txt");
    agent("echo slipped in >> long.txt");
    row("long.txt, added, Changed since you looked");
    // Longer than a version that is wholly in view takes to count as seen.
    QTest::qWait(2000);
    test::click(view, "Export 1 file");
    ASSERT_TRUE(says("long.txt has changed since you looked"));
    EXPECT_FALSE(project.has("long.txt"));

    test::click(view, "Look again");
    ASSERT_TRUE(test::until(
        [&] { return !row("long.txt").data(Qt::AccessibleTextRole).toString().contains("Changed since"); }));
    test::click(view, "Export 1 file");
    EXPECT_TRUE(test::until([&] { return project.has("long.txt"); }));
}

TEST_F(Exporting, WritesOnlyTheTickedHunksAndCanBeUndone)
{
    project.write("a.txt", lines(40));
    start("sed -i 's/line 5$/five/; s/line 30$/thirty/' a.txt");
    open("a.txt");
    press(Qt::Key_N);
    press(Qt::Key_N);
    press(Qt::Key_Space);
    EXPECT_EQ(row("a.txt").data(Qt::CheckStateRole), Qt::PartiallyChecked);
    screenshot("changes-hunks");
    test::click(view, "Export 1 file");
    ASSERT_TRUE(says("Exported 1 file"));
    EXPECT_TRUE(project.read("a.txt").contains("five\n"));
    EXPECT_TRUE(project.read("a.txt").contains("line 30\n"));
    EXPECT_TRUE(test::until([&] { return diff().document().hunks.size() == 1; }));
    EXPECT_TRUE(diffShows("left out\n line 27"));

    test::click(view, "Undo");
    ASSERT_TRUE(says("Took back"));
    EXPECT_EQ(project.read("a.txt"), lines(40));
    EXPECT_TRUE(diffShows("+five"));
}

TEST_F(Exporting, AnUndoBringsBackAVersionThatWasAlreadySeen)
{
    project.write("a.txt", lines(40));
    start("sed -i 's/line 30$/thirty/' a.txt; { seq 200; cat a.txt; } > b; mv b a.txt");
    open("a.txt");
    press(Qt::Key_N);
    press(Qt::Key_Space);
    test::click(view, "Export 1 file");
    ASSERT_TRUE(says("Exported 1 file"));
    ASSERT_TRUE(test::until([&] { return diff().document().hunks.size() == 1; }));
    // Opened afresh, what is left of the file is what was seen last.
    auto& panes = test::named<ReviewPanes>(view);
    bool reopened = false;
    QObject listener;
    QObject::connect(&panes.pane(), &FilePane::fileShown, &listener, [&] { reopened = true; });
    panes.open("a.txt");
    ASSERT_TRUE(test::until([&] { return reopened; }));

    test::click(view, "Undo");
    ASSERT_TRUE(test::until([&] { return diff().document().hunks.size() == 2; }));
    EXPECT_FALSE(row("a.txt").data(Qt::AccessibleTextRole).toString().contains("Changed since"));
    agent("echo slipped in >> a.txt");
    row("a.txt, modified, Changed since you looked");
}

TEST_F(Exporting, AClickThatWasMeantForCancelUndoesNothingAndOneForUndoCancelsNothing)
{
    start("echo new > a.txt");
    open("a.txt");
    const test::EndlessDoubleClick endless;
    test::click(view, "Export 1 file");
    ASSERT_TRUE(says("Exported 1 file"));
    auto& undo = test::named<QAbstractButton>(view, "Undo");
    QTest::mouseClick(&undo, Qt::LeftButton);
    ASSERT_TRUE(undo.isVisible()) << "an undo would have taken its place";
    EXPECT_EQ(project.read("a.txt"), "new\n");
    QTest::keyClick(&undo, Qt::Key_Space);
    const auto offers = undo.parentWidget()->findChildren<QAbstractButton*>();
    ASSERT_EQ(offers.last()->text(), "Cancel");
    const QSignalSpy cancelled(offers.last(), &QAbstractButton::clicked);
    QTest::mouseClick(offers.last(), Qt::LeftButton);
    EXPECT_EQ(cancelled.size(), 0);
    EXPECT_TRUE(says("Took back"));
}

TEST_F(Exporting, MergesWithTheUsersEditsAndAsksAboutConflicts)
{
    for (const auto* name : {"a.txt", "b.txt", "clean.txt"})
        project.write(name, lines(20));
    start("sed -i 's/line 5$/line 5 of the agent/' a.txt b.txt clean.txt");
    open("a.txt");
    user("sed -i 's/line 5$/line 5 of the user/' a.txt b.txt; echo end >> clean.txt");
    test::click(view, "Export 3 files");
    auto& dialog = test::named<QDialog>(view, "2 files conflict");
    EXPECT_TRUE(
        test::named<DiffView>(dialog).spoken().first.contains("-line 5 of the user | +line 5 of the agent"));
    EXPECT_FALSE(project.read("clean.txt").contains("agent"));
    test::click(dialog, "Keep mine");
    screenshot("changes-conflict", &dialog);
    EXPECT_FALSE(test::find<QAbstractButton>(dialog, "Export")->isEnabled());
    test::click(dialog, "Next file");
    test::click(dialog, "Write both");
    test::click(dialog, "Export");

    ASSERT_TRUE(says("Exported"));
    EXPECT_FALSE(project.read("a.txt").contains("agent"));
    EXPECT_TRUE(project.read("b.txt").contains("line 5 of the user\n=======\nline 5 of the agent\n"));
    EXPECT_TRUE(project.read("clean.txt").contains("agent") && project.read("clean.txt").ends_with("end\n"));
}

TEST_F(Exporting, MakesABranchAndPushesIt)
{
    const test::TempFolder remote;
    project.write("a.txt", "old\n");
    commitProject();
    user("git init -q --bare " + remote.path() + "; git remote add origin " + remote.path());
    start("echo new > a.txt; echo b > b.txt");
    clickBox("b.txt");
    choose("Other ways", "To a branch");
    auto& dialog = test::named<QDialog>(view, "Export to a branch");
    ASSERT_TRUE(
        test::until([&] { return test::named<QPlainTextEdit>(dialog).toPlainText() == "Change a.txt"; }));
    test::named<QPlainTextEdit>(dialog).setPlainText("Renew a");
    test::named<QLineEdit>(dialog).setText("bad name");
    test::click(dialog, "Export");
    ASSERT_TRUE(says("bad name"));
    screenshot("changes-branch", &dialog);
    test::named<QLineEdit>(dialog).setText("renew");
    test::click(dialog, "Export");
    ASSERT_TRUE(says("to the branch renew"));
    EXPECT_EQ(project.read("a.txt"), "old\n");

    test::click(view, "Push to origin");
    ASSERT_TRUE(says("Pushed renew to origin"));
    EXPECT_EQ(user("git -C " + remote.path() + " show --format=%s --name-only renew"), "Renew a\n\na.txt\n");
}

TEST_F(Exporting, TheMainButtonFollowsTheDestination)
{
    project.write("a.txt", "old\n");
    commitProject();
    user("git branch paddock/box");
    start("echo first > a.txt; echo b > b.txt");
    const auto commit = [&] {
        auto& dialog = test::named<QDialog>(view, "Export to a branch");
        ASSERT_TRUE(test::until([&] { return test::named<QLineEdit>(dialog).text() == "paddock/box-2"; }));
        test::click(dialog, "Export");
    };
    choose("Other ways", "To a branch");
    commit();
    ASSERT_TRUE(says("Everything has gone to the branch paddock/box-2"));

    user("git switch -q paddock/box-2; echo reviewer > a.txt; git commit -qam review; git switch -q -");
    agent("echo second > a.txt");
    row("a.txt, modified, Conflicts with another edit");
    open("a.txt");
    screenshot("changes-second-round");
    test::click(view, "Export 1 file to paddock/box-2");
    commit();
    auto& conflict = test::named<QDialog>(view, "1 file conflicts");
    test::click(conflict, "Take theirs");
    test::click(conflict, "Export");
    ASSERT_TRUE(says("Exported 1 file to the branch"));
    EXPECT_EQ(user("git show paddock/box-2:a.txt"), "second\n");

    agent("echo more >> b.txt");
    open("b.txt");
    choose("Other ways", "To your checkout");
    test::click(view, "Export 2 files");
    ASSERT_TRUE(says("Exported 2 files"));
    EXPECT_EQ(project.read("a.txt") + project.read("b.txt"), "second\nb\nmore\n");
}

TEST_F(Exporting, AnExportOrUndoFromElsewhereLeavesAFileSeen)
{
    project.write("a.txt", lines(40));
    start("sed -i 's/line 30$/thirty/' a.txt; { seq 200; cat a.txt; } > b; mv b a.txt");
    open("a.txt");
    const auto isSeen = [&] {
        return !row("a.txt").data(Qt::AccessibleTextRole).toString().contains("Changed since");
    };
    const QJsonValue last =
        daemon.call("review.changes", {{"sandbox", "box"}})["changes"][0]["hunks"][1]["id"];
    daemon.call("review.export", {{"sandbox", "box"}, {"hunks", QJsonArray{last}}});
    ASSERT_TRUE(test::until([&] { return diff().document().hunks.size() == 1; }));
    EXPECT_TRUE(isSeen());
    daemon.call("review.undo", {{"sandbox", "box"}});
    ASSERT_TRUE(test::until([&] { return diff().document().hunks.size() == 2; }));
    EXPECT_TRUE(isSeen());
    agent("echo slipped in >> a.txt");
    row("a.txt, modified, Changed since you looked");
}

TEST_F(Exporting, SaysWhenABranchWouldGetNothing)
{
    project.write("a.txt", "old\n");
    commitProject();
    start("chmod 600 a.txt");
    choose("Other ways", "To a branch");
    auto& dialog = test::named<QDialog>(view, "Export to a branch");
    test::named<QLineEdit>(dialog).setText("empty");
    test::click(dialog, "Export");
    ASSERT_TRUE(says("Nothing was exported"));
    screenshot("changes-empty-branch");
    EXPECT_EQ(user("git branch --list empty"), "");
}

TEST_F(Exporting, ACommitAndAPushCanBeCancelledUntilItIsTooLate)
{
    const test::TempFolder aside;
    const auto stall = [&](const std::string& name) {
        aside.write(name, "#!/bin/sh\ntouch $0.began\nuntil [ -e $0.go ]; do sleep 0.02; done\n", 0755);
    };
    const auto began = [&](const std::string& name) {
        return test::until([&] { return aside.has(name + ".began"); });
    };
    project.write("a.txt", "old\n");
    commitProject();
    user("git init -q --bare " + aside.path("remote") + "; git remote add origin " + aside.path("remote"));
    start("echo new > a.txt");
    user("git config core.hooksPath " + aside.path() + "; git config gpg.program " + aside.path("signer"));
    const auto commit = [&]() -> QDialog& {
        choose("Other ways", "To a branch");
        auto& dialog = test::named<QDialog>(view, "Export to a branch");
        test::click(dialog, "Export");
        return dialog;
    };

    stall("signer");
    user("git config commit.gpgsign true");
    const QPointer cancelled = &commit();
    ASSERT_TRUE(began("signer"));
    screenshot("changes-branch-busy", cancelled);
    test::click(*cancelled, "Cancel");
    ASSERT_TRUE(test::until([&] { return !cancelled; }));
    daemon.call("review.changes", {{"sandbox", "box"}});
    EXPECT_EQ(user("git branch --list 'paddock/*'"), "");

    stall("reference-transaction");
    user("git config commit.gpgsign false");
    auto& late = commit();
    ASSERT_TRUE(began("reference-transaction"));
    test::click(late, "Cancel");
    ASSERT_TRUE(says("Too late to cancel"));
    screenshot("changes-branch-too-late", &late);
    test::click(late, "Hide");
    aside.write("reference-transaction.go", "");
    ASSERT_TRUE(says("to the branch paddock/box"));

    stall("pre-push");
    test::click(view, "Push to origin");
    ASSERT_TRUE(began("pre-push"));
    screenshot("changes-pushing");
    test::click(view, "Cancel");
    ASSERT_TRUE(says("The push was stopped"));
    daemon.call("review.changes", {{"sandbox", "box"}});
    EXPECT_EQ(user("git -C " + aside.path("remote") + " branch"), "");

    aside.write("pre-push.go", "");
    test::click(view, "Push again");
    ASSERT_TRUE(says("Pushed paddock/box to origin"));
}

TEST_F(Exporting, SavesAPatchOrFillsAFolder)
{
    const test::TempFolder elsewhere;
    const auto pick = [&](const std::string& path) {
        auto& dialog = test::named<QFileDialog>(view);
        test::named<QLineEdit>(dialog).setText(QString::fromStdString(path));
        static_cast<QDialog&>(dialog).accept();
    };
    start("echo a > a.txt; echo b > b.txt");
    clickBox("b.txt");
    choose("Other ways", "As a patch");
    pick(elsewhere.path("a.patch"));
    ASSERT_TRUE(says("Saved 1 file"));
    EXPECT_EQ(user("git apply --numstat " + elsewhere.path("a.patch")), "1\t0\ta.txt\n");

    choose("Other ways", "Into a folder");
    pick(elsewhere.mkdir("out"));
    ASSERT_TRUE(says("Exported 1 file"));
    EXPECT_EQ(elsewhere.read("out/a.txt"), "a\n");
    EXPECT_FALSE(project.has("a.txt"));
}

} // namespace
} // namespace paddock::ui
