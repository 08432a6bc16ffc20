#include "tests/ui_support/driving.h"
#include "ui/common/theme.h"
#include "ui/terminal/terminal_view.h"

#include <QAccessible>
#include <QApplication>
#include <QScrollBar>
#include <QShortcut>
#include <QTest>
#include <gtest/gtest.h>

namespace paddock::ui {
namespace {

class TerminalViewTest : public testing::Test {
protected:
    TerminalViewTest()
    {
        view.resize(700, 300);
        test::present(view);
        view.reset(view.grid().height(), view.grid().width());
        QObject::connect(&view, &TerminalView::input, [this](const QByteArray& bytes) { m_sent += bytes; });
    }

    std::string sent() { return std::exchange(m_sent, {}).toStdString(); }
    QPoint at(int row, int col) const { return view.cellRect(row, col).topLeft() + QPoint(1, 4); }
    QColor colourAt(int row, int col) { return view.viewport()->grab().toImage().pixelColor(at(row, col)); }

    void show(std::string_view bytes)
    {
        bool drawn = false;
        const QObject waiting;
        QObject::connect(&view, &TerminalView::refreshed, &waiting, [&] { drawn = true; });
        view.write(bytes);
        ASSERT_TRUE(test::until([&] { return drawn; }));
    }

    void showLines(int first, int last)
    {
        std::string lines;
        for (int line = first; line <= last; ++line)
            lines += "line " + std::to_string(line) + "\r\n";
        show(lines);
    }

    TerminalView view;

private:
    QByteArray m_sent;
};

TEST_F(TerminalViewTest, PaintsColoursThatFollowTheTheme)
{
    show("\x1b[48;2;10;20;30m \x1b[48;5;196m \x1b[42m \x1b[0;7m \x1b[m \r\n"
         "\x1b[1mbold \x1b[0;2mfaint \x1b[0;3mitalic \x1b[0;4munder\x1b[0;9m strike\x1b[m "
         "\x1b[97mwhite\x1b[m e\u0301 "
         "\x1b]8;;https://example.test\alink\x1b]8;;\a != -> ✓ ⏺\r\n"
         "╭──┬──╮ \x1b[31m▐▛███▜▌\x1b[32m green \x1b[33myellow \x1b[34mblue \x1b[35mmagenta \x1b[36mcyan "
         "\x1b[90mgrey\x1b[m\r\n"
         "│  │  │\x1b[31m▝▜█████▛▘\x1b[m\r\n╰──┴──╯\x1b[31m  ▘▘ ▝▝\x1b[m\r\n$ ");
    QList<QColor> greens;
    for (const bool dark : {true, false}) {
        theme::setDark(dark);
        EXPECT_EQ(colourAt(0, 0), QColor(10, 20, 30));
        EXPECT_EQ(colourAt(0, 1), QColor(255, 0, 0));
        EXPECT_EQ(colourAt(0, 3), theme::color(theme::Color::Text));
        EXPECT_EQ(colourAt(0, 4), theme::color(theme::Color::Surface));
        greens << colourAt(0, 2);
        test::screenshot(view, dark ? "terminal-colours-dark" : "terminal-colours-light");
    }
    EXPECT_GT(greens[0].lightness(), greens[1].lightness());
}

TEST_F(TerminalViewTest, SendsKeysThatTheWindowWouldOtherwiseTake)
{
    int shortcuts = 0;
    new QShortcut(QKeySequence("Ctrl+N"), &view, [&] { shortcuts += 1; });
    new QShortcut(QKeySequence("Ctrl+Shift+N"), &view, [&] { shortcuts += 10; });
    QTest::keyClicks(&view, "aB");
    QTest::keyClick(&view, Qt::Key_Tab);
    QTest::keyClick(&view, Qt::Key_N, Qt::ControlModifier);
    QTest::keyClick(&view, Qt::Key_N, Qt::ControlModifier | Qt::ShiftModifier);
    QTest::keyClick(&view, 'f', Qt::AltModifier);
    QTest::keyClick(&view, Qt::Key_Return, Qt::ShiftModifier);
    EXPECT_EQ(sent(), "aB\t\x0e\x1b"
                      "f\x1b\r");
    EXPECT_EQ(shortcuts, 10);

    QInputMethodEvent composing("かん", {});
    QApplication::sendEvent(&view, &composing);
    EXPECT_EQ(sent(), "");
    QInputMethodEvent committed;
    committed.setCommitString("漢");
    QApplication::sendEvent(&view, &committed);
    EXPECT_EQ(sent(), "漢");
}

TEST_F(TerminalViewTest, SelectsCopiesAndPastes)
{
    const std::string longLine(view.grid().width() + 5, 'x');
    show("see (src/main.cpp) now\r\n" + longLine + "\r\nend\x1b[?2004h");
    QTest::mousePress(view.viewport(), Qt::LeftButton, {}, at(0, 19));
    QTest::mouseMove(view.viewport(), at(2, 20));
    QTest::mouseRelease(view.viewport(), Qt::LeftButton, {}, at(2, 20));
    EXPECT_EQ(view.selectedText().toStdString(), "now\n" + longLine);

    QTest::mouseDClick(view.viewport(), Qt::LeftButton, {}, at(0, 8));
    QTest::mouseRelease(view.viewport(), Qt::LeftButton, {}, at(0, 8));
    EXPECT_EQ(view.selectedText(), "src/main.cpp");
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, at(0, 8));
    EXPECT_EQ(view.selectedText(), "see (src/main.cpp) now");

    QTest::keyClick(&view, Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
    QTest::keyClick(&view, Qt::Key_V, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_EQ(sent(), "\x1b[200~see (src/main.cpp) now\x1b[201~");
}

TEST_F(TerminalViewTest, ReportsTheMouseUnlessShiftIsDown)
{
    show("word\x1b[?1000;1006h");
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, at(1, 2));
    EXPECT_EQ(sent(), "\x1b[<0;3;2M\x1b[<0;3;2m");
    QTest::mouseDClick(view.viewport(), Qt::LeftButton, Qt::ShiftModifier, at(0, 1));
    EXPECT_EQ(sent(), "");
    EXPECT_EQ(view.selectedText(), "word");
}

TEST_F(TerminalViewTest, StaysWhereTheUserScrolledAndFindsText)
{
    const auto* bar = view.verticalScrollBar();
    showLines(0, 199);
    EXPECT_EQ(bar->value(), view.screen().history());
    QTest::keyClick(&view, Qt::Key_PageUp, Qt::ShiftModifier);
    const int reading = bar->value();
    showLines(200, 220);
    EXPECT_EQ(bar->value(), reading);

    EXPECT_TRUE(view.find("LINE 17", true));
    EXPECT_TRUE(view.find("LINE 3", false));
    EXPECT_EQ(view.selectedText(), "line 3");
    EXPECT_EQ(bar->value(), 0);
    EXPECT_FALSE(view.find("absent", true));

    QTest::keyClick(&view, 'x');
    EXPECT_EQ(bar->value(), bar->maximum());
}

TEST_F(TerminalViewTest, OpensTheRealTargetOfALink)
{
    QStringList opened;
    QObject::connect(&view, &TerminalView::linkActivated, [&](const QString& link) { opened << link; });
    show("\x1b]8;;https://real.test/\ahttps://shown.test\x1b]8;;\a\r\n(see http://plain.test/a?b=1).");
    for (const QPoint point : {at(0, 3), at(1, 8), at(1, 2)})
        QTest::mouseClick(view.viewport(), Qt::LeftButton, Qt::ControlModifier, point);
    EXPECT_EQ(opened, QStringList({"https://real.test/", "http://plain.test/a?b=1"}));
}

TEST_F(TerminalViewTest, ZoomsAndKnowsItsGridInAdvance)
{
    const QSize grid = view.grid();
    EXPECT_EQ(TerminalView::gridFor(view.size()), grid);
    QTest::keyClick(&view, Qt::Key_Plus, Qt::ControlModifier);
    QTest::keyClick(&view, Qt::Key_Plus, Qt::ControlModifier);
    EXPECT_LT(view.grid().width(), grid.width());
    QTest::keyClick(&view, Qt::Key_0, Qt::ControlModifier);
    EXPECT_EQ(view.grid(), grid);
}

TEST_F(TerminalViewTest, CanBeReadByAScreenReader)
{
    show("one\r\n$ two");
    auto* text = QAccessible::queryAccessibleInterface(&view)->textInterface();
    ASSERT_NE(text, nullptr);
    EXPECT_EQ(text->text(0, text->characterCount()), "one\n$ two");
    EXPECT_EQ(text->cursorPosition(), 9);
}

} // namespace
} // namespace paddock::ui
