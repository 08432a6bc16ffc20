#include "tests/ui/window/window_test.h"
#include "ui/viewers/terminal_tabs.h"

#include <QApplication>
#include <QTabBar>
#include <QTest>

namespace paddock::test {
namespace {

class Shells : public WindowTest {
protected:
    QTabBar& tabs() { return named<QTabBar>(named<ui::TerminalTabs>(window())); }
    bool hasTabs(int count)
    {
        return until([&] { return tabs().count() == count; });
    }
    static void press(Qt::Key key, Qt::KeyboardModifiers modifiers = Qt::ControlModifier | Qt::ShiftModifier)
    {
        QTest::keyClick(QApplication::focusWidget(), key, modifiers);
    }
};

TEST_F(Shells, ShareTheSandboxAndOutliveTheWindow)
{
    openOn("box", "echo from-main > /tmp/note; echo main-screen; cat");
    ASSERT_TRUE(terminalShows("main-screen"));
    press(Qt::Key_T);
    ASSERT_TRUE(terminalShows("$"));
    type("cat /tmp/note\n");
    ASSERT_TRUE(terminalShows("from-main"));
    EXPECT_EQ(tabs().tabText(1), "bash 2");
    press(Qt::Key_Tab, Qt::ControlModifier);
    ASSERT_TRUE(terminalShows("main-screen"));
    EXPECT_FALSE(find<QAbstractButton>(window(), "Close shell"));

    closeWindow();
    openWindow({.sandbox = "box"});
    ASSERT_TRUE(hasTabs(2));
    QTest::mouseClick(&tabs(), Qt::LeftButton, {}, tabs().tabRect(1).center());
    ASSERT_TRUE(terminalShows("from-main"));
    screenshot(window(), "shells");
    type("exit\n");
    ASSERT_TRUE(hasTabs(1));
    type("back\n");
    EXPECT_TRUE(terminalShows("main-screen\nback\nback"));
}

TEST_F(Shells, OpenInAStoppedSandboxAndCloseEvenIfTheyResist)
{
    openOn("box", "echo left-behind > note");
    m_daemon.finished("box");
    click(window(), "New shell");
    ASSERT_TRUE(terminalShows("$"));
    type("trap 'echo will-$((6*7))-not' HUP; cat note; while :; do sleep 1; done\n");
    ASSERT_TRUE(terminalShows("left-behind"));
    click(window(), "Close shell");
    ASSERT_TRUE(terminalShows("will-42-not"));
    press(Qt::Key_W);
    EXPECT_TRUE(hasTabs(1));
}

TEST_F(Shells, OneStartedElsewhereGetsATabButNotTheKeyboard)
{
    openOn("box", "echo main-screen; cat");
    ASSERT_TRUE(terminalShows("main-screen"));
    m_daemon.call("sandbox.exec",
                  {{"sandbox", "box"},
                   {"context", m_daemon.context()},
                   {"command", QJsonArray{"sh", "-c", "while sleep 0.2; do printf '\\a'; done"}},
                   {"terminal", QJsonObject{{"rows", 24}, {"cols", 80}}}});
    ASSERT_TRUE(hasTabs(2));
    EXPECT_TRUE(until([&] { return tabs().accessibleTabName(1) == "sh 2, rang the bell"; }));
    type("mine\n");
    EXPECT_TRUE(terminalShows("mine\nmine"));
}

} // namespace
} // namespace paddock::test
