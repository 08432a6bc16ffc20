#include "tests/support/ui/driving.h"
#include "ui/kit/theme.h"
#include "ui/viewers/contrast.h"
#include "ui/viewers/terminal_view.h"

#include <QAccessible>
#include <QApplication>
#include <QScrollBar>
#include <QShortcut>
#include <QTest>
#include <QTextCharFormat>
#include <gtest/gtest.h>
#include <random>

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

    /// How many pixels of a cell, and of those to its right, pass a test.
    int pixelsAt(int row, int col, int cols, const std::function<bool(QColor)>& counts)
    {
        const QImage image =
            view.viewport()->grab(view.cellRect(row, col) | view.cellRect(row, col + cols - 1)).toImage();
        int found = 0;
        for (int y = 0; y < image.height(); ++y)
            for (int x = 0; x < image.width(); ++x)
                found += counts(image.pixelColor(x, y)) ? 1 : 0;
        return found;
    }
    static bool isInk(QColor colour) { return colour != theme::color(theme::Color::Surface); }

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

TEST(Contrast, IsReachedOnAnyBackgroundAndLeavesReadableColoursAlone)
{
    EXPECT_NEAR(contrastOf(Qt::black, Qt::white), 21, 0.001);
    EXPECT_NEAR(contrastOf(QColor(0x76, 0x76, 0x76), Qt::white), 4.54, 0.005);
    std::mt19937 random(7);
    for (int round = 0; round < 20000; ++round) {
        const auto paper = QColor::fromRgb(static_cast<QRgb>(random()));
        const auto ink = round % 10 == 0 ? paper : QColor::fromRgb(static_cast<QRgb>(random()));
        const QColor drawn = withContrast(ink, paper, 4.5);
        ASSERT_GE(contrastOf(drawn, paper), 4.5) << ink.name().toStdString() << paper.name().toStdString();
        ASSERT_EQ(drawn == ink, contrastOf(ink, paper) >= 4.5);
    }
}

TEST_F(TerminalViewTest, TextChosenForOneSchemeCanBeReadInBoth)
{
    // An underline has the text's exact colour, which a letter's soft edges may not.
    const std::vector<std::string> styles{"97",
                                          "30",
                                          "2",
                                          "38;2;255;255;255",
                                          "38;2;22;25;29",
                                          "38;5;226",
                                          "48;2;240;240;240",
                                          "48;2;40;44;48",
                                          "48;2;230;233;237",
                                          "7;37",
                                          "2;48;2;128;128;128",
                                          "32;41"};
    std::string rows = "\x1b[?25l";
    for (const auto& style : styles)
        rows += "\x1b[0;4;" + style + "m ✓ some text\x1b[m\r\n";
    show(rows + "\x1b[8;4m ✓ hidden");
    const int count = static_cast<int>(styles.size());
    for (const bool dark : {true, false}) {
        theme::setDark(dark);
        for (int row = 0; row < count; ++row)
            for (const int col : {0, 1})
                EXPECT_GE(pixelsAt(row, col, 1,
                                   [paper = colourAt(row, 0)](QColor ink) {
                                       return contrastOf(ink, paper) >= 4.5;
                                   }),
                          view.cellRect(0, 0).width())
                    << styles[row] << (dark ? " on dark" : " on light");
        EXPECT_EQ(pixelsAt(count, 0, 9, isInk), 0);
        test::screenshot(view, dark ? "terminal-contrast-dark" : "terminal-contrast-light");
    }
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
    EXPECT_TRUE(view.find("ine", false));
    const int top = -view.screen().history();
    EXPECT_TRUE(isInk(colourAt(top, 2)));
    view.endSearch();
    EXPECT_FALSE(isInk(colourAt(top, 2)));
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

TEST_F(TerminalViewTest, NamesTheHostOfTheLinkUnderTheMouse)
{
    show("\x1b]8;;https://bank.test@real.test/<b>\ahttps://bank.test\x1b]8;;\a\r\nsee http://plain.test/a");
    QTest::mouseMove(view.viewport(), at(0, 3));
    EXPECT_TRUE(test::says(view, "real.test · Ctrl+click to open https://bank.test@real.test/<b>"));
    QTest::mouseMove(view.viewport(), at(1, 8));
    EXPECT_TRUE(test::says(view, "plain.test · Ctrl+click to open http://plain.test/a"));
    show("\r\x1b[K");
    EXPECT_EQ(test::wordsIn(view), "");
}

TEST_F(TerminalViewTest, NeverShowsHalfOfASynchronisedFrame)
{
    view.write("\x1b[?2026hone\x1b[?2026l\x1b[?2026h\r\x1b[K");
    view.write("tw");
    EXPECT_EQ(view.screen().row(0).text(), "one");
    view.write("o\x1b[?2026l");
    EXPECT_EQ(view.screen().row(0).text(), "two");
    show("\x1b[?2026h, never ended");
    EXPECT_TRUE(test::until([&] { return view.screen().row(0).text() == "two, never ended"; }));
}

TEST_F(TerminalViewTest, DrawsEmojiInColourAndWithinTheirCells)
{
    const auto isColourful = [](QColor colour) {
        return colour.hsvSaturation() > 120 && colour.value() > 120;
    };
    show("😀  \r\n🇸🇪  \r\n👩\u200d🚀  \r\n❤\ufe0f  \r\ne\r\ne\u0301\r\n\x1b[?25l");
    for (int row = 0; row < 4; ++row) {
        EXPECT_GT(pixelsAt(row, 0, 2, isColourful), 5) << row;
        EXPECT_EQ(pixelsAt(row, 3, 2, isInk), 0) << row;
    }
    EXPECT_GT(pixelsAt(5, 0, 1, isInk), pixelsAt(4, 0, 1, isInk));
    EXPECT_EQ(view.screen().row(2).text(), "👩\u200d🚀");
}

TEST_F(TerminalViewTest, KeepsWhatAnInputMethodComposesInSight)
{
    const int last = view.screen().cols() - 1;
    show("\x1b[?25l\x1b[1;" + std::to_string(last) + "H");
    const auto isMarked = [](QColor colour) { return colour == Qt::red; };
    QTextCharFormat clause;
    clause.setBackground(Qt::red);
    QInputMethodEvent composing("nihongo", {{QInputMethodEvent::TextFormat, 0, 2, clause}});
    QApplication::sendEvent(&view, &composing);
    EXPECT_GT(pixelsAt(0, last - 7, 3, isMarked), 20);
    EXPECT_EQ(pixelsAt(0, last - 3, 4, isMarked), 0);
    QInputMethodQueryEvent query(Qt::ImCursorRectangle);
    QApplication::sendEvent(&view, &query);
    EXPECT_EQ(query.value(Qt::ImCursorRectangle).toRect(), view.cellRect(0, last - 1));

    QInputMethodEvent cancelled;
    QApplication::sendEvent(&view, &cancelled);
    EXPECT_EQ(pixelsAt(0, last - 7, 8, isInk), 0);
    EXPECT_EQ(sent(), "");
}

TEST_F(TerminalViewTest, APasteCannotLeaveItsBrackets)
{
    show("\x1b[?2004h");
    view.paste("a\x1b[201~b\u009b201~c\x1b\x1b[201~[201~\x03");
    EXPECT_EQ(sent(), "\x1b[200~a[201~b201~c[201~[201~\x1b[201~");
}

TEST_F(TerminalViewTest, AKeyHeldDownForAnotherProgramIsNotTyped)
{
    for (const bool repeats : {true, false, true}) {
        QKeyEvent key(QEvent::KeyPress, Qt::Key_D, Qt::ControlModifier, "\x04", repeats);
        QApplication::sendEvent(&view, &key);
    }
    EXPECT_EQ(sent(), "\x04\x04");
}

TEST_F(TerminalViewTest, AScreenThatIsTooWideIsShownWholeInASmallerFont)
{
    const QSize grid = view.grid();
    const QSizeF cell = view.cellRect(0, 0).size();
    view.resize(560, 300);
    const QSizeF smaller = view.cellRect(0, 0).size();
    EXPECT_LT(smaller.height(), cell.height());
    EXPECT_NEAR(smaller.width() / smaller.height(), cell.width() / cell.height(), 0.06);
    show("\x1b[?1000;1006h\x1b[1;999H\x1b[48;2;1;2;3m ");
    EXPECT_GT(pixelsAt(0, grid.width() - 1, 1, isInk), 20);
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.cellRect(1, 69).center());
    EXPECT_EQ(sent(), "\x1b[<0;70;2M\x1b[<0;70;2m");
}

TEST_F(TerminalViewTest, ZoomsAndKnowsItsGridInAdvance)
{
    const QSize grid = view.grid();
    EXPECT_EQ(view.gridIn(view.size()), grid);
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
