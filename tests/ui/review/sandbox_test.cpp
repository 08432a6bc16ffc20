#include "tests/ui/review/changes_test.h"

#include <QCheckBox>
#include <QDialog>
#include <QLineEdit>
#include <QSpinBox>
#include <QTest>
#include <QTreeView>

namespace paddock::ui {
namespace {

using WorkingOn = ChangesTest;

TEST_F(WorkingOn, DiscardsAHunkOrAFileAndBringsItBack)
{
    project.write("a.txt", lines(40));
    start("sed -i 's/line 5$/five/; s/line 30$/thirty/' a.txt; echo b > b.txt");
    open("a.txt");
    press(Qt::Key_N);
    press(Qt::Key_Delete);
    ASSERT_TRUE(says("Discarded a hunk of a.txt"));
    EXPECT_EQ(agent("grep -v line a.txt"), "thirty\n");

    open("b.txt");
    press(Qt::Key_Delete, Qt::ShiftModifier);
    ASSERT_TRUE(says("Discarded the changes to b.txt"));
    EXPECT_EQ(agent("ls"), "a.txt\n");
    test::click(view, "Bring back");
    ASSERT_TRUE(says("Brought back"));
    EXPECT_EQ(agent("cat b.txt"), "b\n");
}

TEST_F(WorkingOn, UpdatesFromTheProject)
{
    project.write("a.txt", "old\n");
    start("echo agent > a.txt");
    project.write("a.txt", "user\n");
    project.write("b.txt", "newer\n");
    choose("Sandbox", "Update from the project");
    auto& dialog = test::named<QDialog>(view, "1 file conflicts");
    test::click(dialog, "Take theirs");
    test::click(dialog, "Update");
    ASSERT_TRUE(says("into the sandbox"));
    EXPECT_EQ(agent("cat a.txt b.txt"), "agent\nnewer\n");
    EXPECT_TRUE(diffShows("-user\n+agent\n"));
}

TEST_F(WorkingOn, TestsExactlyTheSelection)
{
    start("touch good bad");
    row("bad");
    test::click(view, "Test selection");
    auto& dialog = test::named<QDialog>(view, "Test the selection");
    test::named<QLineEdit>(dialog).setText("ls; test -e good && test ! -e bad");
    test::click(dialog, "Run");
    ASSERT_TRUE(says("Failed on this selection"));

    clickBox("bad");
    EXPECT_TRUE(says("The selection has changed"));
    test::click(dialog, "Run");
    ASSERT_TRUE(says("Passed on exactly this selection"));
    screenshot("changes-check", &dialog);
    screenshot("changes-checked");

    test::named<QLineEdit>(dialog).setText("sleep 1000");
    test::click(dialog, "Run");
    ASSERT_TRUE(says("Running…"));
    dialog.reject();
    EXPECT_TRUE(test::until([&] {
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        return daemon.call("sandbox.list").toArray().size() == 1;
    }));
}

TEST_F(WorkingOn, CarriesAnEditorsEditsIntoTheSandbox)
{
    const test::TempFolder tools;
    const auto editor =
        tools.write("editor", "#!/bin/sh\nls -A \"$1\" > \"$0.saw\"; echo fixed > \"$1/a.txt\"\n", 0755);
    start("echo wrong > a.txt; echo 'export A=1' > .envrc");
    open("a.txt");
    choose("Sandbox", "Open in your editor");
    auto& dialog = test::named<QDialog>(view, "Open in your editor");
    EXPECT_TRUE(says("can run the project's code"));
    test::named<QLineEdit>(dialog).setText(QString::fromStdString(editor));
    screenshot("changes-editor", &dialog);
    test::click(dialog, "Open the copy");
    EXPECT_TRUE(diffShows("+fixed"));
    EXPECT_EQ(tools.read("editor.saw"), "a.txt\n");
    choose("Sandbox", "Finish editing");
    EXPECT_TRUE(says("the copy is gone"));
}

TEST_F(WorkingOn, ShowsAndFreesDiskUse)
{
    daemon.run("gone", "echo a > a.txt");
    daemon.finished("gone");
    daemon.call("sandbox.remove", {{"sandbox", "gone"}, {"force", true}, {"purge", true}});
    start("head -c 3M /dev/urandom > big");
    choose("Sandbox", "Disk use");
    auto& dialog = test::named<QDialog>(view, "Disk use");
    ASSERT_TRUE(says("in all"));
    const QString rows = test::rowsOf(*test::named<QTreeView>(dialog).model());
    EXPECT_TRUE(rows.contains("box | A sandbox's own files | 3")) << rows.toStdString();
    EXPECT_TRUE(rows.contains("gone | A removed sandbox's record")) << rows.toStdString();
    screenshot("changes-storage", &dialog);

    test::named<QSpinBox>(dialog).setValue(3);
    test::click(dialog, "Also delete");
    test::click(dialog, "Save and free space");
    ASSERT_TRUE(test::until([&] { return !test::find<QDialog>(view); }));
    const QJsonValue usage = daemon.call("storage.usage");
    EXPECT_EQ(usage["keep_days"], 3);
    EXPECT_TRUE(usage["removed"].toArray().isEmpty());
}

} // namespace
} // namespace paddock::ui
