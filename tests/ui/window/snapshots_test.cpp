#include "core/base/sys/files.h"
#include "tests/ui/window/window_test.h"
#include "ui/review/volumes_dialog.h"
#include "ui/turns/entry_card.h"

#include <QComboBox>
#include <QJsonArray>
#include <QPushButton>
#include <QTest>
#include <sys/file.h>

namespace paddock::test {
namespace {

class Snapshots : public WindowTest {
protected:
    void choose(const QString& point)
    {
        if (!named<ui::EntryCard>(window()).entry().spoken().startsWith(point))
            click(window(), point);
    }

    void confirm(const QString& button, const QString& title, const QString& field = {},
                 const QString& text = {})
    {
        click(window(), button);
        auto& form = dialog(title);
        if (!field.isEmpty())
            fill(form, field, text);
        screenshot(form, "snapshots-" + title.toLower());
        click(form, title);
        waitForDialogToClose();
    }

    /// Begins an export that waits for a folder's lock, so that the sandbox's other work waits behind it.
    sys::UniqueFd stallFileWork()
    {
        const auto folder = m_elsewhere.mkdir(sys::randomHex(4));
        auto lock = must(sys::openFolder(folder));
        must(check(::flock(lock.get(), LOCK_EX), "locking"));
        m_daemon.post("review.export", {{"sandbox", "box"}, {"folder", folder.c_str()}});
        m_daemon.call("daemon.status");
        return lock;
    }

    void runIn(const QString& name, const QString& script)
    {
        m_daemon.call("sandbox.exec", {{"sandbox", name},
                                       {"context", m_daemon.context()},
                                       {"command", QJsonArray{"sh", "-c", script}},
                                       {"capture", true}});
    }

    TempFolder m_elsewhere;
};

TEST_F(Snapshots, ASnapshotARestoreAndAForkCanBeCancelled)
{
    openOn("box", "echo work > file; sleep 1000");
    openTab("Turns");
    ASSERT_TRUE(windowSays("Now · 1 file to review"));
    const auto started = m_daemon.sandbox("box").value("started");
    const QJsonObject box{{"sandbox", "box"}};
    for (const auto& [button, title] :
         {std::pair{"Take snapshot", "Take"}, {"Restore", "Restore"}, {"Fork", "Fork"}}) {
        choose("Start · ");
        click(window(), button);
        const QPointer form = &dialog(title);
        auto lock = stallFileWork();
        click(*form, title);
        QTest::keyClick(form, Qt::Key_Escape);
        ASSERT_TRUE(until([&] { return !form; })) << title;
        waitForDialogToClose();
        lock.reset();
        EXPECT_TRUE(m_daemon.call("snapshot.list", box).toArray().isEmpty());
        EXPECT_TRUE(until([&] { return m_daemon.call("sandbox.list").toArray().size() == 1; }));
    }
    EXPECT_EQ(m_daemon.call("review.changes", box)["changes"].toArray().size(), 1);
    EXPECT_EQ(m_daemon.sandbox("box").value("started"), started);
}

TEST_F(Snapshots, HiddenWorkGoesOnAndTheWindowAsksBeforeItCloses)
{
    openOn("box", "echo work > file; sleep 1000");
    openTab("Turns");
    ASSERT_TRUE(windowSays("Now · 1 file to review"));
    click(window(), "Take snapshot");
    const QPointer form = &dialog("Take");
    auto lock = stallFileWork();
    click(*form, "Take");
    screenshot(*form, "snapshots-busy");
    click(*form, "Hide");
    waitForDialogToClose();

    EXPECT_FALSE(window().close());
    screenshot(dialog("Close while work"), "close-while-busy");
    click(dialog("Close while work"), "Keep it open");
    lock.reset();
    named<QAbstractButton>(window(), "Snapshot snapshot-1");
    ASSERT_TRUE(until([&] { return !form; }));
    EXPECT_TRUE(window().close());
}

TEST_F(Snapshots, TakesComparesRestoresForksAndDeletes)
{
    m_daemon.project().write("parser.py", "def parse(text):\n    return text.split()\n");
    openOn("box", "sleep 1000");
    openTab("Turns");
    EXPECT_TRUE(windowSays("No difference"));
    runIn("box", "sed -i 's/split()/split(\",\")/' parser.py; echo notes > NOTES.md");
    confirm("Take snapshot", "Take", "Tag", "commas");
    EXPECT_THAT(named<QAbstractButton>(window(), "Snapshot commas").accessibleName().toStdString(),
                HasSubstr("2 files"));

    runIn("box", "sed -i 's/\",\"/\";\"/' parser.py");
    choose("Snapshot commas");
    EXPECT_TRUE(shows(
        "Diff",
        "File parser.py\n def parse(text):\n-    return text.split(\",\")\n+    return text.split(\";\")"));
    confirm("Restore", "Restore");
    EXPECT_TRUE(windowSays("Restored."));
    named<QAbstractButton>(window(), "Undo");
    EXPECT_TRUE(windowSays("No difference"));

    choose("Snapshot before-restore-2");
    confirm("Fork", "Fork", "Name", "twin");
    choose("Its fork twin");
    named<QPushButton>(window(), "Side by side");
    EXPECT_TRUE(shows("Diff", "split(\";\")"));
    screenshot(window(), "snapshots");

    QTest::keyClick(&named<QComboBox>(window(), "Compare from"), Qt::Key_Home);
    EXPECT_TRUE(shows("Diff", "File NOTES.md"));

    choose("Snapshot commas");
    confirm("Delete", "Delete");
    EXPECT_EQ(m_daemon.call("snapshot.list", {{"sandbox", "box"}}).toArray().size(), 1);

    openTab("Changes");
    auto& files = named<QAbstractItemView>(window(), "Changed files");
    clickRow(files, row(files, "parser.py"));
    EXPECT_TRUE(windowSays("Also changed in twin"));
    screenshot(window(), "snapshots-overlap");
}

TEST_F(Snapshots, TheHeaderPausesResumesAndStops)
{
    openOn("box", "echo up; cat");
    ASSERT_TRUE(terminalShows("up"));
    click(window(), "Pause");
    ASSERT_TRUE(windowSays("paused"));
    EXPECT_EQ(m_daemon.sandbox("box")["state"], "suspended");
    screenshot(window(), "snapshots-paused");
    click(window(), "Resume");
    click(window(), "Pause");
    ASSERT_TRUE(windowSays("paused"));
    click(window(), "Stop");
    EXPECT_EQ(m_daemon.finished("box")["state"], "stopped");
}

TEST_F(Snapshots, ANewSandboxGetsAVolumeThatItsDialogDeletes)
{
    openWindow({.folder = projectPath()});
    ASSERT_TRUE(windowSays("This project has no sandboxes."));
    click(window(), "New sandbox");
    auto& form = dialog("New sandbox");
    fill(form, "Command", "touch /notes/made");
    fill(form, "Name", "box");
    fill(form, "Volumes", "notes:/notes");
    screenshot(form, "snapshots-new");
    click(form, "Start");
    waitForDialogToClose();
    m_daemon.finished("box");
    EXPECT_TRUE(sys::exists(m_daemon.call("volume.list")[0]["folder"].toString().toStdString() + "/made"));

    auto* volumes = new ui::VolumesDialog(m_daemon.api(), &window());
    volumes->open();
    auto& table = named<QAbstractItemView>(*volumes, "Volumes");
    clickRow(table, row(table, "notes"));
    EXPECT_TRUE(says(*volumes, "It is used by box."));
    screenshot(*volumes, "snapshots-volumes");
    click(*volumes, "Delete volume");
    waitForDialogToClose();
    EXPECT_TRUE(m_daemon.call("volume.list").toArray().isEmpty());
}

} // namespace
} // namespace paddock::test
