#include "tests/ui/window/window_test.h"
#include "ui/kit/dialog.h"
#include "ui/kit/scheme.h"
#include "ui/kit/theme.h"

#include <QAction>
#include <QApplication>
#include <QFile>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>
#include <QTabBar>
#include <QTest>
#include <QTranslator>
#include <QXmlStreamReader>
#include <csignal>
#include <mutex>
#include <set>

#include "tests/support/world/world.h"
#include "ui/kit/spinner.h"
#include "ui/review/review_panes.h"

namespace paddock::test {
namespace {

class Commands : public WindowTest {
protected:
    /// Through the window, as a real key arrives, so that the terminal has its say about shortcuts.
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::keyClick(window().windowHandle(), key, modifiers);
    }
    void chord(Qt::Key key) { press(key, Qt::ControlModifier | Qt::ShiftModifier); }
    QString search(const QString& query)
    {
        chord(Qt::Key_P);
        named<QLineEdit>(window(), "Search commands");
        type(query);
        const auto* list = find<QAbstractItemView>(window(), "Commands");
        return list ? rowsOf(*list->model()) : QString();
    }
    void command(const QString& query)
    {
        search(query);
        type("\n");
    }
    bool becomes(const QString& sandbox, const char* state)
    {
        return until([&] { return m_daemon.sandbox(sandbox)["state"] == state; });
    }
    QString currentTab()
    {
        const auto& tabs = named<QTabBar>(window());
        return tabs.tabText(tabs.currentIndex());
    }
};

TEST_F(Commands, ThePaletteRunsButtonsAndMenusAndJumpsAnywhere)
{
    m_daemon.run("other-work", "echo x > a.txt");
    m_daemon.finished("other-work");
    openOn("first", "echo ready; cat");
    ASSERT_TRUE(terminalShows("ready"));
    EXPECT_THAT(search("").toStdString(), testing::AllOf(HasSubstr("Stop\n"), Not(HasSubstr("Start again"))));
    screenshot(window(), "palette");
    press(Qt::Key_Escape);
    EXPECT_EQ(search("zzzz"), "");
    EXPECT_TRUE(windowSays("Nothing matches"));
    press(Qt::Key_Return);
    press(Qt::Key_Escape);
    type("back\n");
    EXPECT_TRUE(terminalShows("ready\nback\nback")) << "nothing typed into the palette reached the terminal";

    command("pause");
    EXPECT_TRUE(becomes("first", "suspended"));
    command("copy file out");
    dialog("Copy a file out").reject();
    waitForDialogToClose();
    command("actvty");
    EXPECT_EQ(currentTab(), "Activity");
    command("secrets");
    EXPECT_TRUE(windowSays("No secrets yet"));
    command("other chan");
    EXPECT_TRUE(hasRow("Changed files", "a.txt"));

    click(window(), "Command palette");
    type(projectPath().section('/', -1));
    auto& list = named<QAbstractItemView>(window(), "Commands");
    clickRow(list, list.model()->index(0, 0));
    EXPECT_TRUE(windowSays("Each sandbox works on its own copy"));
}

TEST_F(Commands, ThePaletteAnswersNoRequestAndRunsNothingStale)
{
    openOn("asker", "curl -s docs.example.test; cat");
    named<QPushButton>(window(), "Allow");
    const auto offered = search("").toStdString();
    EXPECT_THAT(offered, HasSubstr("Go to the requests"));
    for (const char* word : {"Allow", "Deny", "Once", "Scope", "Details"})
        EXPECT_THAT(offered, Not(HasSubstr(word)));

    type("pause");
    m_daemon.call("sandbox.suspend", {{"sandbox", "asker"}});
    named<QPushButton>(window(), "Resume");
    type("\n");
    EXPECT_FALSE(until([&] { return m_daemon.sandbox("asker")["state"] == "running"; }, 500));
    command("resume");
    EXPECT_TRUE(becomes("asker", "running"));
    EXPECT_EQ(m_site.connections(), 0);
}

TEST_F(Commands, ShortcutsWorkInTheTerminalAndLeaveItItsKeys)
{
    openOn("keys", "stty raw -echo; echo ready; cat -v");
    ASSERT_TRUE(terminalShows("ready"));
    for (const auto key : {Qt::Key_P, Qt::Key_K, Qt::Key_B, Qt::Key_R, Qt::Key_O})
        press(key, Qt::ControlModifier);
    press(Qt::Key_F1);
    press(Qt::Key_Tab, Qt::ShiftModifier);
    EXPECT_TRUE(terminalShows("^P^K^B^R^O^[OP^[[Z"));

    chord(Qt::Key_B);
    named<QPushButton>(window(), "Resume");
    chord(Qt::Key_B);
    named<QPushButton>(window(), "Pause");
    chord(Qt::Key_H);
    EXPECT_TRUE(hasRow("Shortcuts", R"(^Stop \| Ctrl\+Shift\+K \| Sandbox$)"));
    EXPECT_TRUE(hasRow("Shortcuts", R"(^Next hunk \| N \| Changes$)"));
    screenshot(dialog("Keyboard shortcuts"), "shortcuts");
    click(dialog("Keyboard shortcuts"), "Close");
    waitForDialogToClose();
    chord(Qt::Key_K);
    named<QPushButton>(window(), "Start again");
    chord(Qt::Key_G);
    named<QPushButton>(window(), "Stop");
    chord(Qt::Key_M);
    press(Qt::Key_2, Qt::ControlModifier);
    EXPECT_TRUE(windowSays("No pools"));

    QSet<QKeySequence> taken;
    for (const auto* action : window().findChildren<QAction*>())
        for (const auto& keys : action->shortcuts())
            if (action->shortcutContext() == Qt::WindowShortcut) {
                EXPECT_FALSE(taken.contains(keys)) << keys.toString().toStdString() << " is bound twice";
                taken << keys;
            }
}

TEST_F(Commands, TheKeyboardAloneTakesATaskToAnExport)
{
    openOn("task", "curl -s docs.example.test > page.txt; echo fetched; read -r line");
    const auto& allow = named<QPushButton>(window(), "Allow");
    chord(Qt::Key_R);
    for (int presses = 0; presses < 10 && !allow.hasFocus(); ++presses)
        press(Qt::Key_Tab);
    press(Qt::Key_Return);
    EXPECT_TRUE(allow.isEnabled()) << "Enter answers nothing";
    press(Qt::Key_Space);
    ASSERT_TRUE(terminalShows("fetched"));
    ASSERT_TRUE(until([&] { return named<QWidget>(window(), "Terminal screen").hasFocus(); }));
    press(Qt::Key_Return);
    m_daemon.finished("task");
    press(Qt::Key_3, Qt::ControlModifier);
    named<QPushButton>(window(), "Export 1 file");
    chord(Qt::Key_E);
    ASSERT_TRUE(windowSays("Exported"));
    EXPECT_THAT(m_daemon.project().read("page.txt"), HasSubstr(MockSite::page));
    named<QPushButton>(window(), "Undo").setFocus();
    press(Qt::Key_Return);
    EXPECT_TRUE(until([&] { return !QFile::exists(projectPath() + "/page.txt"); }));
}

TEST_F(Commands, ThePageTheSplitterAndTheSchemeAreRemembered)
{
    openOn("kept", "echo x > a.txt; cat");
    openTab("Changes");
    ASSERT_TRUE(hasRow("Changed files", "a.txt"));
    auto* handle = named<ui::ReviewPanes>(window()).handle(1);
    const int before = handle->x();
    QTest::mousePress(handle, Qt::LeftButton);
    QTest::mouseMove(handle, handle->rect().center() + QPoint(60, 0));
    QTest::mouseRelease(handle, Qt::LeftButton);
    const int dragged = handle->x();
    ASSERT_GT(dragged, before);
    ui::theme::setScheme(ui::theme::Scheme::Dark);
    chord(Qt::Key_Y);
    closeWindow();
    ui::theme::setScheme(ui::theme::Scheme::Desktop);
    ASSERT_FALSE(ui::theme::isDark());

    openWindow();
    EXPECT_TRUE(windowSays("No secrets yet"));
    EXPECT_TRUE(ui::theme::isDark());
    command("kept");
    ASSERT_TRUE(hasRow("Changed files", "a.txt"));
    EXPECT_TRUE(until([&] { return named<ui::ReviewPanes>(window()).handle(1)->x() == dragged; }));
    ui::theme::setScheme(ui::theme::Scheme::Desktop);
}

TEST_F(Commands, WorkThatCannotBeCancelledIsHiddenAndItsFailureComesBack)
{
    openOn("busy", "cat");
    openTab("Turns");
    for (const bool fails : {true, false}) {
        const QJsonObject snapshot{{"sandbox", "busy"}, {"tag", "taken"}};
        ASSERT_TRUE(windowSays("Now · "));
        m_daemon.call("snapshot.create", snapshot);
        click(window(), "Snapshot taken");
        click(window(), "Delete");
        const QPointer form = &dialog("Delete");
        if (fails)
            m_daemon.call("snapshot.remove", snapshot);
        // No event loop runs between these, so the reply is still to come.
        static_cast<ui::Dialog*>(form.data())->actionButton().click();
        find<QPushButton>(*form, "Hide")->click();
        ASSERT_TRUE(form->isHidden());
        if (fails) {
            EXPECT_TRUE(says(dialog("Delete"), "no snapshot"));
            click(*form, "Cancel");
        }
        EXPECT_TRUE(until([&] { return !form; }));
        waitForDialogToClose();
    }
    EXPECT_TRUE(m_daemon.call("snapshot.list", {{"sandbox", "busy"}}).toArray().isEmpty());
}

/// Notes every string that the window asks to have translated.
class Listener : public QTranslator {
public:
    bool isEmpty() const override { return false; }
    QString translate(const char* context, const char* source, const char*, int) const override
    {
        const std::lock_guard lock(m_mutex);
        asked.emplace(context, source);
        return {};
    }

    mutable std::set<std::pair<QString, QString>> asked;

private:
    mutable std::mutex m_mutex;
};

std::set<std::pair<QString, QString>> extractedStrings()
{
    QFile file(QString::fromStdString(program("paddock.ts")));
    EXPECT_TRUE(file.open(QFile::ReadOnly));
    std::set<std::pair<QString, QString>> strings;
    QString context;
    for (QXmlStreamReader xml(&file); !xml.atEnd(); xml.readNext())
        if (xml.isStartElement() && xml.name() == u"name")
            context = xml.readElementText();
        else if (xml.isStartElement() && xml.name() == u"source")
            strings.emplace(context, xml.readElementText());
    return strings;
}

/// Buttons that are squeezed, or reach out of the window where nothing scrolls.
QStringList clippedIn(const QWidget& window)
{
    QStringList clipped;
    for (const auto* button : window.findChildren<QPushButton*>()) {
        bool scrolls = false;
        for (const QWidget* above = button; above; above = above->parentWidget())
            scrolls = scrolls || above->inherits("QScrollArea");
        if (button->isVisible() && !button->text().isEmpty() &&
            ((button->icon().isNull() &&
              button->width() < button->minimumSizeHint().width() - ui::theme::space(2)) ||
             (!scrolls && button->visibleRegion().boundingRect() != button->rect())))
            clipped << button->text();
    }
    return clipped;
}

using EveryView = Commands;

// The fixture's Inspector checks the names and the models on the way.
TEST_F(EveryView, IsNamedTranslatableAndFitsASmallScreen)
{
    Listener listener;
    QApplication::installTranslator(&listener);
    openOn("retry-uploads", "echo more >> README.md; echo new > src/new.py; curl -s docs.example.test");
    named<QPushButton>(window(), "Allow");
    const auto look = [&](const QString& name) {
        m_daemon.call("daemon.status");
        EXPECT_TRUE(until([&] { return clippedIn(window()).isEmpty(); }, 3000))
            << name.toStdString() << ": " << clippedIn(window()).join(", ").toStdString();
        for (const bool dark : {true, false}) {
            ui::theme::setDark(dark);
            screenshot(window(), (dark ? "dark-" : "light-") + name);
        }
    };
    const auto lookAtTabs = [&](const QString& page) {
        auto* tabs = find<QTabBar>(window());
        if (!tabs)
            return look(page);
        for (int tab = 0; tab < tabs->count(); ++tab) {
            tabs->setCurrentIndex(tab);
            look(page + '-' + tabs->tabText(tab));
        }
    };
    window().resize(window().minimumSize());
    lookAtTabs("smallest");
    window().resize(1280, 720);
    lookAtTabs("sandbox");
    ASSERT_EQ(currentTab(), "Policy");
    command(projectPath().section('/', -1));
    look("project");
    for (auto* entry : named<QWidget>(window(), "Sidebar").findChildren<QPushButton*>()) {
        const auto title = entry->text();
        entry->click();
        if (auto* opened = find<QDialog>(window())) {
            screenshot(*opened, "dialog-" + title);
            m_daemon.call("daemon.status");
            opened->reject();
            waitForDialogToClose();
        } else {
            lookAtTabs(title);
        }
    }
    EXPECT_EQ(window().size(), QSize(1280, 720));

    QApplication::removeTranslator(&listener);
    const auto extracted = extractedStrings();
    EXPECT_GT(listener.asked.size(), 200U);
    for (const auto& string : listener.asked) {
        const auto& [context, source] = string;
        const bool ours = !context.startsWith('Q') || context == "QObject";
        EXPECT_TRUE(!ours || extracted.contains(string))
            << "lupdate does not find " << (context + ": " + source).toStdString();
    }
}

TEST_F(EveryView, SaysThatTheDaemonIsLostAndRecoversWithoutBeingAsked)
{
    openOn("victim", "echo work > work.txt; echo ready; cat");
    ASSERT_TRUE(terminalShows("ready"));
    const auto spins = [&] {
        return std::ranges::any_of(window().findChildren<QWidget*>(), [](const QWidget* widget) {
            return widget->isVisible() && dynamic_cast<const ui::Spinner*>(widget);
        });
    };
    for (const QString view : {"Activity", "Changes", "Turns", "Policy", "Secrets", "Automation", "Pools"}) {
        SCOPED_TRACE(view.toStdString());
        ASSERT_TRUE(until([&] { return m_daemon.api().isConnected(); }));
        ::kill(m_daemon.call("daemon.status")["pid"].toInt(), SIGKILL);
        ASSERT_TRUE(windowSays("daemon has stopped"));
        command(view);
        EXPECT_TRUE(until([&] { return !spins(); }));
        screenshot(window(), "lost-" + view);
        // For a sandbox that still runs, the window may have started it by now.
        if (auto* start = find<QAbstractButton>(window(), "Start the daemon"))
            start->click();
        EXPECT_TRUE(until([&] { return !wordsIn(window()).contains("Paddock's daemon"); }))
            << wordsIn(window()).toStdString();
    }
    ASSERT_TRUE(until([&] { return m_daemon.api().isConnected(); }));
}

} // namespace
} // namespace paddock::test
