#include "tests/ui/window/window_test.h"

#include <QFileDialog>
#include <QLineEdit>
#include <QTest>
#include <unistd.h>

namespace paddock::test {
namespace {

using MainJob = WindowTest;

TEST_F(MainJob, FromTheEmptyWindowToAnExport)
{
    ASSERT_TRUE(::getuid() != 0 || std::getenv("PADDOCK_TEST_AS_ROOT"));
    const auto untouched = describeTree(m_daemon.project().path());
    openWindow();
    named<QAbstractButton>(window(), "Try it");
    screenshot(window(), "welcome");

    click(window(), "Open a project");
    auto& folder = *named<QFileDialog>(window()).findChild<QLineEdit*>("fileNameEdit");
    present(named<QFileDialog>(window()));
    QTest::keyClicks(&folder, projectPath());
    QTest::keyClick(&folder, Qt::Key_Return);

    auto& form = dialog("New sandbox");
    fill(form, "Command", "bash --norc");
    fill(form, "Name", "job");
    fill(form, "Hosts", "api.example.test");
    screenshot(form, "new-sandbox");
    click(form, "Start");
    waitForDialogToClose();
    ASSERT_TRUE(terminalShows("$"));
    EXPECT_TRUE(windowSays("and 1 host; asks for more. Your project is unchanged."));

    type("echo Improved. >> README.md; echo scratch > notes.txt; curl -s api.example.test/ | rev\n");
    ASSERT_TRUE(terminalShows("etis-eht-morf-olleh"));
    type("curl -s http://docs.example.test/guide\n");
    ASSERT_TRUE(windowSays("through curl, wants to connect to docs.example.test:80"));
    screenshot(window(), "terminal-with-request");

    openTab("Activity");
    EXPECT_TRUE(hasRow("Processes", R"(^ +rev \| (exit 0|ended) )"));
    EXPECT_TRUE(hasRow("Processes", R"(^ +curl -s http://docs.example.test/guide \| waiting for you )"));
    EXPECT_TRUE(hasRow("Connections", R"(^api.example.test:80 \| curl \| allowed )"));
    EXPECT_TRUE(hasRow("Connections", R"(^docs.example.test:80 \| curl \| held )"));
    EXPECT_EQ(m_site.connections(), 1);
    screenshot(window(), "activity");

    // A count of 1 shows that the connection which waited is the one that went on.
    click(window(), "Allow");
    EXPECT_TRUE(
        hasRow("Connections",
               R"(^docs.example.test:80 \| curl \| allowed \| you, once \| 1 \| \d+ \w+ \| \d+ \w+$)"));
    openTab("Terminal");
    ASSERT_TRUE(terminalShows(MockSite::page));
    EXPECT_EQ(m_site.connections(), 2);

    openTab("Changes");
    auto& files = named<QAbstractItemView>(window(), "Changed files");
    row(files, "notes.txt");
    clickRow(files, row(files, "README.md"));
    ASSERT_TRUE(shows("Diff", "Improved."));
    named<QAbstractButton>(window(), "Export 2 files");
    const auto notes = files.visualRect(row(files, "notes.txt"));
    QTest::mouseClick(files.viewport(), Qt::LeftButton, {}, {notes.left() + 24, notes.top() + 14});
    screenshot(window(), "changes");
    EXPECT_EQ(describeTree(m_daemon.project().path()), untouched);

    click(window(), "Export 1 file");
    ASSERT_TRUE(windowSays("Your project has only what you exported."));
    EXPECT_EQ(m_daemon.project().read("README.md"), "# Sample\n\nThe first draft.\nImproved.\n");
    EXPECT_FALSE(m_daemon.project().has("notes.txt"));
}

TEST_F(MainJob, TryItRunsTheDemoToAnExport)
{
    openWindow();
    EXPECT_TRUE(windowSays("a short script, not an AI agent"));
    click(window(), "Try it");
    ASSERT_TRUE(windowSays("wants to connect to"));
    screenshot(window(), "demo");
    click(window(), "Allow");
    ASSERT_TRUE(windowSays("\ndone\n"));

    const auto project = m_daemon.call("sandbox.list")[0]["project"].toString().toStdString();
    const auto before = describeTree(project);
    openTab("Changes");
    click(window(), "Export");
    ASSERT_TRUE(windowSays("Your project has only what you exported."));
    EXPECT_NE(describeTree(project), before);
}

TEST_F(MainJob, ClosingLeavesItRunningAndReopeningRestoresTheScreen)
{
    m_daemon.run("first", "echo the-first; cat");
    m_daemon.run("second", "cat");
    openWindow();
    auto& sidebar = named<QAbstractItemView>(window(), "Projects and sandboxes");
    clickRow(sidebar, row(sidebar, "first"));
    ASSERT_TRUE(terminalShows("the-first"));
    type("before closing\n");
    ASSERT_TRUE(terminalShows("before closing\nbefore closing"));

    closeWindow();
    EXPECT_EQ(m_daemon.sandbox("first")["state"].toString(), "running");

    openWindow();
    ASSERT_TRUE(terminalShows("the-first\nbefore closing\nbefore closing"));
    type("after\n");
    EXPECT_TRUE(terminalShows("after\nafter"));
}

} // namespace
} // namespace paddock::test
