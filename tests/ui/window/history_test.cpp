#include "tests/ui/window/window_test.h"

#include "core/base/sys/files.h"
#include "ui/activity/history_view.h"

#include <QComboBox>
#include <QSlider>

namespace paddock::test {

using History = WindowTest;

TEST_F(History, SearchesFiltersVerifiesAndSaves)
{
    openOn("box", "/bin/echo '<b>first</b>'; read go; /bin/true later; read go");
    ASSERT_TRUE(terminalShows("first"));
    openTab("Activity");
    click(window(), "History");
    auto& table = named<QAbstractItemView>(window(), "Recorded events");
    ASSERT_TRUE(hasRow("Recorded events", "start \\| "));
    EXPECT_THAT(rowsOf(*table.model()).toStdString(),
                testing::AllOf(Not(HasSubstr("on the terminal")), Not(HasSubstr("| exec |"))));
    screenshot(window(), "history-highlights");
    fill(window(), "Search the history", "bin/");
    EXPECT_TRUE(hasRow("Recorded events", "exec \\| /bin/echo '<b>first</b>'"));
    m_daemon.call("session.input", {{"session", m_daemon.sandbox("box")["session"]}, {"data", "Cg=="}});
    EXPECT_TRUE(hasRow("Recorded events", "exec \\| /bin/true later"));

    clickRow(table, table.model()->index(0, 2));
    click(window(), "Verify");
    EXPECT_TRUE(windowSays("The record is intact"));
    screenshot(window(), "history");

    // A combo box is announced by its current text.
    named<QComboBox>(window(), "Kind").setCurrentText("Terminal");
    fill(window(), "Search the history", "FIRST");
    EXPECT_TRUE(until([&] { return table.model()->rowCount() == 1; }));
    EXPECT_TRUE(hasRow("Recorded events", "output \\| <b>first</b>"));

    auto& view = *window().findChild<ui::HistoryView*>();
    const TempFolder saved;
    view.exportTo(api::RecordFormat::Html, QString::fromStdString(saved.path("missing/report.html")));
    EXPECT_TRUE(windowSays("No such file"));
    view.exportTo(api::RecordFormat::Html, QString::fromStdString(saved.path("report.html")));
    EXPECT_TRUE(windowSays("Saved as"));
    EXPECT_THAT(must(sys::readFile(saved.path("report.html"))), HasSubstr("&lt;b&gt;first"));
}

TEST_F(History, ReplaysTheTerminalAndSeeksBack)
{
    openOn("box", "echo early; sleep 0.3; printf '\\033[2J\\033[H\\033[32mlate\\033[m'");
    m_daemon.finished("box");
    openTab("Activity");
    click(window(), "History");
    click(window(), "Replay");
    EXPECT_TRUE(shows("Replayed terminal", "late"));
    named<QAbstractButton>(window(), "Play the replay");
    screenshot(window(), "replay");
    auto& position = named<QSlider>(window(), "Position");
    position.setValue(position.maximum() - 1);
    EXPECT_TRUE(until([&] { return !textOf("Replayed terminal").contains("late"); }));
    click(window(), "Play the replay");
    EXPECT_TRUE(shows("Replayed terminal", "late"));
}

TEST_F(History, AFolderOfKeysIsGrantedOnlyOnceThatIsConfirmed)
{
    const TempFolder folder;
    const auto file = QString::fromStdString(folder.write(".netrc", "made-up-login\n"));
    openOn("box", "until cat " + file + " 2>/dev/null; do sleep 0.05; done; read go");
    openTab("Policy");
    click(window(), "Grant a folder");
    auto& granting = dialog("Grant a folder or file");
    fill(granting, "Path", file + "x");
    EXPECT_TRUE(says(granting, "does not exist"));
    fill(granting, "Path", file);
    EXPECT_TRUE(says(granting, "keys or logins"));
    EXPECT_FALSE(find<QAbstractButton>(granting, "Grant")->isEnabled());
    screenshot(granting, "grant-path");
    named<QAbstractButton>(granting, "I understand").click();
    click(granting, "Grant");
    waitForDialogToClose();
    EXPECT_TRUE(windowSays("The sandbox now has it at"));
    openTab("Terminal");
    EXPECT_TRUE(terminalShows("made-up-login"));
}

} // namespace paddock::test
