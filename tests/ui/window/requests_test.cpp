#include "tests/ui/window/window_test.h"
#include "ui/kit/click_guard.h"
#include "ui/kit/guarded_button.h"
#include "ui/viewers/terminal_view.h"

#include <QAccessible>
#include <QApplication>
#include <QLabel>
#include <QRegularExpression>
#include <QTest>
#include <QTextDocument>
#include <csignal>

namespace paddock::test {
namespace {

/// Fetches each address that is typed.
constexpr auto fetcher = "echo ready; while read -r url; do curl -s $url; echo curl-said-$?; done";

class Requests : public WindowTest {
protected:
    void openOnFetcher()
    {
        openOn("fetch", fetcher);
        ASSERT_TRUE(terminalShows("ready"));
    }
    bool panelFolds()
    {
        return until([&] { return !find<QWidget>(window(), "Requests"); });
    }
};

TEST_F(Requests, DenyRefusesTheConnectionAndFoldsThePanel)
{
    openOnFetcher();
    EXPECT_TRUE(panelFolds());
    type("docs.example.test\n");
    ASSERT_TRUE(windowSays("denies in "));
    EXPECT_TRUE(window().windowTitle().startsWith("(1 waiting)"));
    click(window(), "Deny");
    ASSERT_TRUE(terminalShows("curl-said-"));
    EXPECT_FALSE(textOf("Terminal screen").contains("curl-said-0"));
    EXPECT_EQ(m_site.connections(), 0);
    EXPECT_TRUE(panelFolds());
    openTab("Activity");
    EXPECT_TRUE(hasRow("Connections", R"(^docs.example.test:80 \| curl \| denied )"));
}

TEST_F(Requests, AWiderScopeLeavesAGrantThatCanBeRevoked)
{
    openOnFetcher();
    type("docs.example.test\n");
    named<QPushButton>(window(), "Scope: Once");
    chooseScope("For 1 hour");
    EXPECT_TRUE(windowSays("holds for an hour"));
    click(window(), "Allow");
    named<QPushButton>(window(), "Grants: 1 grant");
    EXPECT_TRUE(panelFolds());
    present(window());
    type("docs.example.test\n");
    ASSERT_TRUE(until([&] { return textOf("Terminal screen").count("curl-said-0") == 2; }));

    click(window(), "Grants: 1 grant");
    EXPECT_TRUE(says(dialog("Grants"), "min left"));
    screenshot(dialog("Grants"), "grant");
    click(dialog("Grants"), "Revoke docs.example.test:80");
    EXPECT_TRUE(says(dialog("Grants"), "Nothing is granted"));
    click(dialog("Grants"), "Close");
    waitForDialogToClose();
    EXPECT_EQ(find<QPushButton>(window(), "Grants"), nullptr);
    named<QWidget>(window(), "Terminal screen").setFocus();
    type("docs.example.test\n");
    EXPECT_TRUE(windowSays("wants to connect to docs.example.test:80"));
    EXPECT_EQ(m_site.connections(), 2);
}

TEST_F(Requests, TheTerminalAndTheActivityGoOnAcrossAKilledDaemon)
{
    openOnFetcher();
    type("docs.example.test\n");
    ASSERT_TRUE(windowSays("wants to connect to docs.example.test:80"));
    const int killed = m_daemon.call("daemon.status")["pid"].toInt();
    ::kill(killed, SIGKILL);
    ASSERT_TRUE(until([&] {
        const auto status = m_daemon.tryCall("daemon.status");
        return status && (*status)["pid"].toInt() != killed && !wordsIn(window()).contains("daemon");
    }));
    ASSERT_TRUE(windowSays("wants to connect to docs.example.test:80"));
    EXPECT_FALSE(wordsIn(window()).contains("interrupted"));
    const auto& view = named<ui::TerminalView>(window(), "Terminal screen");
    EXPECT_TRUE(until([&] { return view.screen().cols() == view.grid().width(); }));
    screenshot(window(), "daemon-replaced");
    click(window(), "Allow");
    ASSERT_TRUE(terminalShows(MockSite::page));

    present(window());
    named<QWidget>(window(), "Terminal screen").setFocus();
    type("other.example.test\n");
    ASSERT_TRUE(windowSays("wants to connect to other.example.test:80"));
    click(window(), "Deny");
    openTab("Activity");
    EXPECT_TRUE(hasRow("Connections", R"(docs.example.test:80 \| curl \| allowed)"));
    EXPECT_TRUE(hasRow("Connections", R"(other.example.test:80 \| curl \| denied)"));
    screenshot(window(), "daemon-replaced-activity");
}

TEST_F(Requests, APrivateAddressIsASecondAndDifferentQuestion)
{
    openOnFetcher();
    type("intranet.example.test\n");
    ASSERT_TRUE(windowSays("wants to connect to intranet.example.test:80"));
    EXPECT_FALSE(wordsIn(window()).contains("private address"));
    click(window(), "Allow");
    ASSERT_TRUE(windowSays("private address"));
    EXPECT_TRUE(windowSays("That is 192.168.77.10, on this computer or your own network"));
    EXPECT_EQ(m_site.connections(), 0);
    screenshot(window(), "private-request");
    click(window(), "Allow");
    EXPECT_TRUE(terminalShows(MockSite::page));
}

TEST_F(Requests, OneThatNoLongerWaitsStaysForALaterYes)
{
    openOn("late", "echo ready; while read -r _; do curl -s docs.example.test & read -r _; kill $!; done");
    ASSERT_TRUE(terminalShows("ready"));
    type("\n");
    ASSERT_TRUE(windowSays("denies in "));
    type("\n");
    EXPECT_TRUE(panelFolds());
    click(window(), "1 unanswered request");
    auto& late = dialog("Not answered");
    ASSERT_TRUE(says(late, "no longer waiting"));
    screenshot(late, "expired-request");
    click(late, "Allow");
    EXPECT_TRUE(says(late, "No request is left."));
    click(late, "Close");
    waitForDialogToClose();
    named<QPushButton>(window(), "Grants: 1 grant");
    named<QWidget>(window(), "Terminal screen").setFocus();
    type("\n");
    EXPECT_TRUE(terminalShows(MockSite::page));
}

TEST_F(Requests, ACardTakesColumnsFromTheTerminalButNeitherItsLettersNorItsKeyboard)
{
    openOn("typing", "echo ready; while read -r line; do echo $line $(stty size); done");
    ASSERT_TRUE(terminalShows("ready"));
    auto& view = named<ui::TerminalView>(window(), "Terminal screen");
    const auto fits = [&] { return until([&] { return view.screen().cols() == view.grid().width(); }); };
    const auto letters = [&] {
        return view.viewport()->grab(view.cellRect(0, 0) | view.cellRect(0, 4)).toImage();
    };
    ASSERT_TRUE(fits());
    const int wide = view.screen().cols();
    const QImage before = letters();

    m_daemon.run("other", "curl -s docs.example.test");
    auto& panel = named<QWidget>(window(), "Requests");
    ASSERT_TRUE(until([&] { return view.grid().width() < wide; }));
    ASSERT_TRUE(fits());
    EXPECT_EQ(letters(), before);
    EXPECT_LE(view.viewport()->mapToGlobal(view.cellRect(0, view.screen().cols() - 1).topRight()).x(),
              panel.mapToGlobal(QPoint()).x());
    EXPECT_EQ(QApplication::focusWidget(), &view);
    type("y\n");
    EXPECT_TRUE(terminalShows(QString("y %1 %2").arg(view.screen().rows()).arg(view.screen().cols())));
    EXPECT_EQ(m_daemon.call("request.list").toArray().size(), 1);

    chooseScope("For this run");
    click(window(), "Allow");
    EXPECT_TRUE(panelFolds());
    EXPECT_TRUE(until([&] { return view.screen().cols() == wide; }));
    EXPECT_EQ(letters(), before);
}

TEST_F(Requests, TheTerminalGetsItsColumnsBackOnlyOnceTheTypingHasStopped)
{
    openOn("typing", "echo ready; cat");
    ASSERT_TRUE(terminalShows("ready"));
    auto& view = named<ui::TerminalView>(window(), "Terminal screen");
    const int wide = view.grid().width();
    m_daemon.run("other", "curl -s docs.example.test");
    ASSERT_TRUE(
        until([&] { return view.grid().width() < wide && view.screen().cols() == view.grid().width(); }));

    QTimer typist;
    QObject::connect(&typist, &QTimer::timeout, [] { type("x"); });
    typist.start(20);
    ASSERT_TRUE(terminalShows("x"));
    m_daemon.call("request.deny_all");
    ASSERT_TRUE(until([&] { return view.grid().width() == wide; }));
    const auto typed = textOf("Terminal screen").count('x');
    ASSERT_TRUE(until([&] { return textOf("Terminal screen").count('x') > typed + 20; }));
    EXPECT_LT(view.screen().cols(), wide);
    typist.stop();
    EXPECT_TRUE(until([&] { return view.screen().cols() == wide; }));
}

TEST_F(Requests, AfterAnAnswerByKeyboardTheSameKeyAnswersNothingElse)
{
    openOn("two", "curl -s docs.example.test:81 & curl -s docs.example.test:82 & cat");
    auto& deny = named<QPushButton>(window(), "Deny docs.example.test:81");
    named<QPushButton>(window(), "Deny docs.example.test:82");
    deny.setFocus();
    type(" ");
    ASSERT_TRUE(until([&] { return !find<QPushButton>(window(), "Deny docs.example.test:81"); }));
    type(" typed");
    EXPECT_TRUE(terminalShows(" typed"));
    EXPECT_EQ(m_daemon.call("request.list").toArray().size(), 1);
}

TEST_F(Requests, TheKeyboardNeverFallsIntoACardFromAControlThatIsDisabled)
{
    openOn("box", "echo new > file; curl -s docs.example.test; cat");
    auto& panel = named<QWidget>(window(), "Requests");
    openTab("Changes");
    auto& button = named<QPushButton>(window(), "Export 1 file");
    button.setFocus();
    type(" ");
    ASSERT_TRUE(until([&] { return m_daemon.project().has("file"); }));
    QApplication::processEvents();
    EXPECT_FALSE(panel.isAncestorOf(QApplication::focusWidget()));
    // The control.
    QTest::keyClick(&window(), Qt::Key_R, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_TRUE(panel.isAncestorOf(QApplication::focusWidget()));
}

TEST_F(Requests, HostileTextStaysText)
{
    const QString hostile = "<b>bold</b><img src=x>\x1b[31m\u202egnp.exe%1";
    const QString spelled = R"(<b>bold</b><img src=x>\x1b[31m\u202egnp.exe%1)";
    const QString script =
        R"(cp /usr/bin/curl '/tmp/<i>x\&'; touch "${1##*/}"; '/tmp/<i>x\&' -s -A "$1" docs.example.test)";
    openOn("hostile", {}, {{"command", QJsonArray{"sh", "-c", script, "sh", hostile}}});

    ASSERT_TRUE(windowSays("through <i>x"));
    click(window(), "Details");
    EXPECT_TRUE(windowSays(spelled));
    openTab("Activity");
    EXPECT_TRUE(hasRow("Processes", QRegularExpression::escape(spelled)));
    screenshot(window(), "hostile");

    const auto& processes = *named<QAbstractItemView>(window(), "Processes").model();
    QTextDocument toolTip;
    toolTip.setHtml(processes.index(0, 0).data(Qt::ToolTipRole).toString());
    EXPECT_THAT(toolTip.toPlainText().toStdString(), HasSubstr(spelled.toStdString()));

    click(window(), "Stop");
    click(window(), "Remove…");
    EXPECT_TRUE(says(dialog("Remove hostile?"), R"(<img src=x>\x1b[31m\u202egnp.exe%1)"));
    for (const auto* label : window().findChildren<QLabel*>()) {
        EXPECT_TRUE(label->text().isEmpty() || label->textFormat() == Qt::PlainText)
            << label->text().toStdString();
        EXPECT_FALSE(label->text().contains(u'\x1b') || label->text().contains(u'\u202e'));
    }
}

class Guard : public testing::Test {
protected:
    Guard()
    {
        m_window.resize(300, 200);
        m_card.resize(200, 100);
        QObject::connect(&m_button, &QPushButton::clicked, [this] { ++m_clicks; });
    }
    void settle()
    {
        ASSERT_TRUE(until([&] { return ui::takesClicks(m_button); }));
    }
    void clickIt() { QTest::mouseClick(&m_button, Qt::LeftButton); }

    QWidget m_window;
    QWidget m_card{&m_window};
    ui::GuardedButton m_button{"Allow", &m_card};
    int m_clicks = 0;
};

TEST_F(Guard, IgnoresAClickJustAfterItAppearsOrItsCardMoves)
{
    m_card.hide();
    present(m_window);
    m_card.show();
    clickIt();
    EXPECT_EQ(m_clicks, 0);
    settle();
    clickIt();
    EXPECT_EQ(m_clicks, 1);

    m_card.move(0, 40);
    clickIt();
    EXPECT_EQ(m_clicks, 1);
    settle();
    clickIt();
    EXPECT_EQ(m_clicks, 2);
}

TEST_F(Guard, TheAccessiblePressAlwaysWorks)
{
    present(m_window);
    m_card.move(0, 40);
    ASSERT_FALSE(ui::takesClicks(m_button));
    QAccessible::queryAccessibleInterface(&m_button)->actionInterface()->doAction(
        QAccessibleActionInterface::pressAction());
    EXPECT_TRUE(until([&] { return m_clicks == 1; }));
}

} // namespace
} // namespace paddock::test
