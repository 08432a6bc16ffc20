#include "tests/support/ui/driving.h"
#include "tests/support/ui/live_daemon.h"
#include "ui/kit/guarded_button.h"
#include "ui/kit/long_call.h"
#include "ui/kit/theme.h"
#include "ui/viewers/terminal_pane.h"
#include "ui/viewers/terminal_view.h"

#include <QClipboard>
#include <QDropEvent>
#include <QFile>
#include <QGuiApplication>
#include <QMessageBox>
#include <QMimeData>
#include <QScopeGuard>
#include <QTest>
#include <csignal>
#include <gtest/gtest.h>

namespace paddock::ui {
namespace {

class TerminalPaneTest : public testing::Test {
protected:
    TerminalPaneTest()
    {
        pane.resize(900, 480);
        test::present(pane);
    }

    QString start(const QString& script)
    {
        const QString session = daemon.run("box", script)["session"].toString();
        pane.setSession(session);
        return session;
    }

    TerminalView& view() const { return test::named<TerminalView>(pane); }

    testing::AssertionResult shows(const std::string& text) const
    {
        if (test::until([&] { return view().screen().text().contains(text); }))
            return testing::AssertionSuccess();
        return testing::AssertionFailure() << "no \"" << text << "\" in:\n" << view().screen().text();
    }

    void enter(const QString& line) const
    {
        QTest::keyClicks(&view(), line);
        QTest::keyClick(&view(), Qt::Key_Return);
    }

    void drop(const QStringList& paths)
    {
        QList<QUrl> urls;
        for (const auto& path : paths)
            urls << QUrl::fromLocalFile(path);
        QMimeData data;
        data.setUrls(urls);
        QDragEnterEvent entering({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QCoreApplication::sendEvent(&pane, &entering);
        QDropEvent dropping({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QCoreApplication::sendEvent(&pane, &dropping);
    }

    std::string size() const
    {
        return std::to_string(view().grid().height()) + ' ' + std::to_string(view().grid().width());
    }

    test::LiveDaemon daemon;
    TerminalPane pane{daemon.api()};
};

TEST_F(TerminalPaneTest, GivesTheProgramItsSizeAndKeepsTheLastScreen)
{
    const QString session =
        start("trap 'stty size' WINCH; stty size; until read word; do :; done; echo got $word");
    ASSERT_TRUE(shows(size()));
    pane.resize(640, 300);
    ASSERT_TRUE(test::until([&] { return view().viewport()->width() < 640; }));
    ASSERT_TRUE(shows(size()));
    enter("hello");
    daemon.finished("box");
    ASSERT_TRUE(shows("got hello"));

    pane.setSession({});
    EXPECT_FALSE(view().screen().text().contains("hello"));
    pane.setSession(session);
    EXPECT_TRUE(shows("got hello"));
}

TEST_F(TerminalPaneTest, ADroppedFileOrPastedImageReachesTheProgramAsAFile)
{
    const test::TempFolder outside;
    const QString original = QString::fromStdString(outside.write("my $(notes).txt", "dropped words\n"));
    start("echo display=$DISPLAY.; while read path; do head -c 13 $path | tr -cd 'a-zA-Z '; echo .; done");
    ASSERT_TRUE(shows("display=."));

    drop({original});
    ASSERT_TRUE(shows("/my___notes_.txt"));
    enter("");
    EXPECT_TRUE(shows("dropped words."));

    QImage picture(4, 4, QImage::Format_RGB32);
    picture.fill(Qt::red);
    QGuiApplication::clipboard()->setImage(picture);
    QTest::keyClick(&view(), Qt::Key_V, Qt::ControlModifier | Qt::ShiftModifier);
    ASSERT_TRUE(shows("/image.png"));
    enter("");
    EXPECT_TRUE(shows("PNG"));

    drop({QString::fromStdString(outside.path())});
    ASSERT_TRUE(test::until([&] { return pane.findChild<QMessageBox*>() != nullptr; }));
    EXPECT_TRUE(pane.findChild<QMessageBox*>()->text().contains("only files"));
}

TEST_F(TerminalPaneTest, OneUnreadableFileRefusesTheWholeDrop)
{
    const test::TempFolder outside;
    const auto file = [&](const char* name) { return QString::fromStdString(outside.write(name, "text")); };
    const QString locked = file("locked");
    ASSERT_TRUE(QFile::setPermissions(locked, {}));
    start("echo ready; read line; echo sent: $(find /run/paddock/given -type f -printf '%f\\n').");
    ASSERT_TRUE(shows("ready"));

    drop({file("first"), locked});
    ASSERT_TRUE(test::until([&] { return pane.findChild<QMessageBox*>() != nullptr; }));
    EXPECT_TRUE(pane.findChild<QMessageBox*>()->text().contains("locked: you have no permission"));
    pane.findChild<QMessageBox*>()->close();
    drop({file("control")});
    ASSERT_TRUE(shows("/control"));
    enter("");
    EXPECT_TRUE(shows("sent: control."));
}

TEST_F(TerminalPaneTest, ASlowHandingInShowsProgressAndCanBeCancelled)
{
    const test::TempFolder outside;
    const auto file = [&](const char* name) { return QString::fromStdString(outside.write(name, "text")); };
    start("echo ready; read line; echo sent: $(find /run/paddock/given -type f -printf '%f\\n' | sort).");
    ASSERT_TRUE(shows("ready"));

    const pid_t pid = daemon.call("daemon.status")["pid"].toInt();
    ASSERT_GT(pid, 1);
    {
        ::kill(pid, SIGSTOP);
        const auto thaw = qScopeGuard([pid] { ::kill(pid, SIGCONT); });
        drop({file("first"), file("second"), file("third")});
        ASSERT_TRUE(test::says(pane, "Handing in first, and 2 more…"));
        auto& cancel = test::named<GuardedButton>(pane, "Cancel handing in");
        test::screenshot(pane, "terminal-handing-in");
        test::click(pane, "Cancel handing in");
        EXPECT_FALSE(cancel.isVisible());
    }
    drop({file("later")});
    drop({file("last")});
    ASSERT_TRUE(shows("/last"));
    EXPECT_TRUE(view().screen().text().contains("/later"));
    EXPECT_FALSE(view().screen().text().contains("/first"));
    enter("");
    EXPECT_TRUE(shows("sent: first last later."));
}

TEST_F(TerminalPaneTest, HandingInGoesOnWhileAnotherTerminalIsOnShow)
{
    const test::TempFolder outside;
    const QString other = daemon.run("other", "echo elsewhere; cat")["session"].toString();
    const QString first = start("echo ready; read one two; echo got: $(cat $one $two).");
    ASSERT_TRUE(shows("ready"));

    drop({QString::fromStdString(outside.write("one", "a")),
          QString::fromStdString(outside.write("two", "b"))});
    EXPECT_NE(pane.findChild<LongCall*>(), nullptr) << "the window asks before it closes";
    pane.setSession(other);
    ASSERT_TRUE(test::until([&] { return pane.findChild<LongCall*>() == nullptr; }));
    ASSERT_TRUE(shows("elsewhere"));
    enter("typed");
    ASSERT_TRUE(shows("typed"));
    EXPECT_FALSE(view().screen().text().contains("given"));

    pane.setSession(first);
    ASSERT_TRUE(shows("/two"));
    enter("");
    EXPECT_TRUE(shows("got: ab."));
}

TEST_F(TerminalPaneTest, RunsVimAndRestoresItsScreen)
{
    daemon.project().write("main.c", "#include <stdio.h>\n\nint main(void)\n{\n    puts(\"héllo\");\n}\n");
    const QString session =
        start("echo before; vim -N -u NONE -i NONE -c 'syntax on' -c 'set number' main.c; tail -n 1 main.c");
    ASSERT_TRUE(shows("puts(\"héllo\");"));
    QTest::keyClicks(&view(), "Go// typed");
    ASSERT_TRUE(shows("7 // typed"));
    test::screenshot(pane, "terminal-vim");

    pane.setSession({});
    pane.setSession(session);
    ASSERT_TRUE(shows("7 // typed"));
    EXPECT_TRUE(view().screen().alternate());
    QTest::keyClick(&view(), Qt::Key_Left);
    QTest::keyClicks(&view(), "!");
    ASSERT_TRUE(shows("type!d"));
    QTest::keyClick(&view(), Qt::Key_Escape);
    ASSERT_TRUE(test::until([&] { return !view().screen().text().contains("INSERT"); }));
    enter(":wq");
    EXPECT_TRUE(shows("before\n// type!d\n"));
}

TEST_F(TerminalPaneTest, TellsTheProgramItsBackground)
{
    theme::setDark(false);
    start(R"(read go; stty raw -echo; printf '\033]11;?\007'; head -c 24 | tr -d '\033\007')");
    ASSERT_TRUE(test::until([&] {
        return view().screen().cols() == view().grid().width() &&
               view().screen().rows() == view().grid().height();
    }));
    enter("go");
    EXPECT_TRUE(shows("]11;rgb:ffff/ffff/ffff"));
}

TEST_F(TerminalPaneTest, TellsAProgramThatAskedOfAChangeOfScheme)
{
    theme::setDark(false);
    start(R"(read go; stty raw -echo; printf '\033[?2031hasked'; head -c 9 | tr -d '\033')");
    ASSERT_TRUE(test::until([&] { return view().screen().cols() == view().grid().width(); }));
    enter("go");
    ASSERT_TRUE(shows("asked"));
    theme::setDark(true);
    EXPECT_TRUE(shows("asked[?997;1n"));
    theme::setDark(false);
}

TEST_F(TerminalPaneTest, RunsTop)
{
    start("top -d 0.2; echo ended");
    ASSERT_TRUE(shows("COMMAND"));
    ASSERT_TRUE(shows(" top\n"));
    EXPECT_TRUE(view().screen().text().starts_with("top - "));
    test::screenshot(pane, "terminal-top");
    QTest::keyClick(&view(), 'q');
    EXPECT_TRUE(shows("ended"));
}

TEST_F(TerminalPaneTest, DeliversALongPasteAndGuardsTheClipboard)
{
    QGuiApplication::clipboard()->setText(QString(300000, 'x'));
    start(
        R"(stty raw -echo; printf '\033]52;c;c3RvbGVu\007\033]52;c;?\007ready'; head -c 300000 | tr -cd x | wc -c)");
    ASSERT_TRUE(shows("ready"));
    QTest::keyClick(&view(), Qt::Key_V, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_TRUE(shows("ready300000"));
}

TEST_F(TerminalPaneTest, TmuxSetsTheClipboardOnlyWhenTheUserSaysSo)
{
    auto* clipboard = QGuiApplication::clipboard();
    clipboard->setText("mine");
    start(
        R"(tmux -u -f /dev/null new 'echo ready; while read -r line; do tmux set-buffer -w "$line"; done')");
    ASSERT_TRUE(shows("ready"));
    enter("<b>first</b>");
    ASSERT_TRUE(test::says(pane, "wants to copy 1 line (12 characters)\n<b>first</b>"));
    test::screenshot(pane, "terminal-clipboard");
    test::click(pane, "Dismiss");
    EXPECT_EQ(clipboard->text(), "mine");

    enter("second");
    ASSERT_TRUE(test::says(pane, "second"));
    EXPECT_TRUE(view().hasFocus());
    enter("third");
    ASSERT_TRUE(test::says(pane, "third"));
    EXPECT_EQ(clipboard->text(), "mine");
    test::click(pane, "Copy");
    EXPECT_EQ(clipboard->text(), "third");
}

} // namespace
} // namespace paddock::ui
