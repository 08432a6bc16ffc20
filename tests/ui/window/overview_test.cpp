#include "core/base/sys/sockets.h"
#include "tests/ui/window/task_script.h"
#include "tests/ui/window/window_test.h"
#include "ui/kit/theme.h"

#include <QTest>
#include <QTreeView>

namespace paddock::test {
namespace {

class Overview : public WindowTest {
protected:
    QAbstractItemView& table() { return named<QAbstractItemView>(window(), "Tasks"); }
    void choose(const QString& title)
    {
        const QRect cell = table().visualRect(row(table(), title));
        QTest::mouseClick(table().viewport(), Qt::LeftButton, {}, cell.topLeft() + QPoint(16, 16));
    }
    bool becomes(const QString& sandbox, const char* key, const char* value)
    {
        return until([&] { return m_daemon.sandbox(sandbox)[key] == value; });
    }
    void openOverview()
    {
        openWindow({.folder = projectPath()});
        named<QWidget>(window(), "Projects and sandboxes");
        ASSERT_TRUE(windowSays("This project has no sandboxes."));
        click(window(), "Overview");
    }
    void lookInBothSchemes(const QString& name)
    {
        for (const bool dark : {true, false}) {
            ui::theme::setDark(dark);
            screenshot(window(), name + (dark ? "-dark" : "-light"));
        }
    }
};

TEST_F(Overview, ListsTasksByWhatNeedsTheUserAndOpensOne)
{
    openOverview();
    EXPECT_TRUE(windowSays("No sandbox yet"));

    m_daemon.run("retry", prompted("Retry failed uploads") + "seq 3 > a; echo new > README.md; " +
                              replied("I added <b>retries</b>.\\nAll tests pass.") + "cat");
    m_daemon.run("csv", prompted("Speed up the CSV import") + "cat");
    m_daemon.run("pg", prompted("Upgrade to Postgres 17") + "curl -s docs.example.test; cat");
    m_daemon.run("lint", prompted("Fix the lint") + replied("Done.") + "exit 3");
    EXPECT_TRUE(hasRow("Tasks",
                       R"(\AUpgrade to Postgres 17 · sh · wants to .* docs.example.test:80.* \| asks you.*\n)"
                       R"(Fix the lint · sh · “Done.” · unread \| failed.* exit 3 \| none .*\n)"
                       R"(Retry failed uploads · sh · “I added <b>retries</b>. All tests pass.” · unread )"
                       R"(\| done[^|]* \| 2 files \+4 −3 \| .* · retry\n)"
                       R"(Speed up the CSV import · sh \| working.*\n\z)"));
    EXPECT_TRUE(windowSays("While you were away: 1 finished, 1 failed, 1 asks you."));
    lookInBothSchemes("overview");
    click(window(), "Deny");

    clickRow(table(), row(table(), "Retry").siblingAtColumn(2));
    named<QAbstractButton>(window(), "Export");
    EXPECT_THAT(window().windowTitle().toStdString(), HasSubstr("Retry failed uploads"));
    ASSERT_TRUE(until([&] { return !m_daemon.sandbox("retry")["unread"].toBool(); }));
    click(window(), "Overview");
    EXPECT_TRUE(windowSays("While you were away: 1 failed."));

    for (const char* words : {"ALL TESTS", "csv|lint", "failed uploads", "csv"}) {
        fill(window(), "Filter tasks", words);
        EXPECT_EQ(table().model()->rowCount(), std::string_view(words).contains('|') ? 0 : 1) << words;
    }
    QTest::keyClick(&table(), Qt::Key_Home);
    QTest::keyClick(&table(), Qt::Key_Return);
    EXPECT_TRUE(window().windowTitle().startsWith("Speed up the CSV import"));
}

TEST_F(Overview, StopsResumesAndRemovesTheChosenAndUndoesTheRemoval)
{
    openOverview();
    for (const QString name : {"one", "two", "spared"})
        m_daemon.run(name, "echo run >> runs; cat");
    ASSERT_TRUE(hasRow("Tasks", R"((.*\| 1 file .*\n){3})"));
    choose("one");
    table().setCurrentIndex(row(table(), "two"));
    QTest::keyClick(&table(), Qt::Key_Space);
    ASSERT_TRUE(windowSays("2 chosen"));
    EXPECT_FALSE(find<QAbstractButton>(window(), "Resume")->isEnabled());
    lookInBothSchemes("overview-chosen");
    click(window(), "Stop");
    EXPECT_TRUE(becomes("one", "state", "stopped") && becomes("two", "state", "stopped"));
    ASSERT_TRUE(hasRow("Tasks", R"((· stopped \|[\s\S]*){2})"));
    ASSERT_TRUE(windowSays("Nothing new"));
    click(window(), "Resume");
    EXPECT_TRUE(hasRow("Tasks", R"(^one .* \+2 )"));
    EXPECT_TRUE(hasRow("Tasks", R"(^two .* \+2 )"));

    click(window(), "Remove");
    ASSERT_TRUE(windowSays("Removed 2 sandboxes."));
    EXPECT_TRUE(hasRow("Tasks", R"(\Aspared .* \+1 .*\n\z)"));
    EXPECT_EQ(m_daemon.sandbox("spared")["state"], "running");
    screenshot(window(), "overview-removed");
    click(window(), "Undo");
    EXPECT_TRUE(hasRow("Tasks", R"(^one .* \+2 )"));
    EXPECT_TRUE(hasRow("Tasks", R"(^two .* \+2 )"));
}

TEST_F(Overview, AsksBeforeARemovalThatCannotBeUndone)
{
    openOverview();
    m_daemon.run("blank", "cat");
    m_daemon.run("worked", "echo new > file");
    m_daemon.finished("worked");
    row(table(), "blank");
    row(table(), "worked");
    QTest::keyClick(&table(), Qt::Key_A, Qt::ControlModifier);
    click(window(), "Remove");
    auto& question = dialog("Remove 2 sandboxes?");
    EXPECT_TRUE(says(question, "cannot be undone:\nblank, which has no work to keep\n"));
    EXPECT_FALSE(wordsIn(question).contains("worked"));
    EXPECT_EQ(m_daemon.call("sandbox.list").toArray().size(), 2);
    click(question, "Remove");
    EXPECT_TRUE(windowSays("Removed 2 sandboxes. “Recently removed” keeps 1"));
}

TEST_F(Overview, ResumesAllThatAStoppedDaemonCutOff)
{
    openOverview();
    for (const QString name : {"one", "two"}) {
        m_daemon.run(name, "[ -e begun ] || { touch begun; " + prompted("Task " + name) + "}; cat");
        ASSERT_TRUE(until([&] { return m_daemon.sandbox(name)["turns"] == 1; }));
    }
    m_daemon.run("whole", prompted("Task whole") + "touch file; " + replied("Done.") + "cat");
    ASSERT_TRUE(becomes("whole", "activity", "done"));
    m_daemon.post("daemon.stop");
    ASSERT_TRUE(windowSays("daemon has stopped"));
    ASSERT_TRUE(until([&] { return !sys::connectUnix(m_daemon.places().apiSocket()); }));
    click(window(), "Start the daemon");
    ASSERT_TRUE(until(
        [&] { return m_daemon.api().isConnected() && !wordsIn(window()).contains("daemon has stopped"); }));

    EXPECT_TRUE(windowSays("While you were away: 1 finished, 2 were interrupted."));
    EXPECT_TRUE(hasRow("Tasks", R"(^Task one · sh · cut off in turn 1 · unread \| interrupted )"));
    lookInBothSchemes("overview-interrupted");
    click(window(), "Resume all 2");
    EXPECT_TRUE(becomes("one", "state", "running") && becomes("two", "state", "running"));
    EXPECT_EQ(m_daemon.sandbox("whole")["state"], "stopped");
    EXPECT_TRUE(until([&] { return !find<QAbstractButton>(window(), "Resume"); }));
    EXPECT_NE(find<QAbstractItemView>(window(), "Tasks"), nullptr) << "the window stays on the Overview";
}

TEST_F(Overview, AndACardWithALongNameFitASmallScreen)
{
    openOn("acme-customer-billing-service-integration-1", "curl -s docs.example.test");
    window().resize(1280, 720);
    click(window(), "Overview");
    const auto& allow = named<QAbstractButton>(window(), "Allow");
    const auto& tasks = named<QTreeView>(window(), "Tasks");
    EXPECT_TRUE(until([&] {
        const int right = allow.mapTo(&window(), allow.rect().topRight()).x();
        return right > 1200 && right < 1280 && tasks.width() < 800;
    }));
    EXPECT_FALSE(tasks.isColumnHidden(2));
    EXPECT_GT(tasks.columnWidth(0), tasks.width() / 2);
    screenshot(window(), "overview-small");
}

TEST_F(Overview, MarksABellAsUnread)
{
    openOn("here", "cat");
    click(window(), "Overview");
    m_daemon.run("ringing", R"(while printf '\a'; do sleep 0.1; done)");
    EXPECT_TRUE(hasRow("Tasks", R"(^ringing · sh · unread \|.* rang the bell )"));
    EXPECT_TRUE(hasRow("Tasks", R"(^here · sh \|)"));
}

} // namespace
} // namespace paddock::test
