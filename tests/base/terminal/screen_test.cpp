#include "core/base/terminal/screen.h"

#include <gtest/gtest.h>

namespace paddock::terminal {
namespace {

TEST(Screen, KeepsColoursAndAttributes)
{
    Screen screen(2, 20);
    screen.write("\x1b[1;31ma\x1b[0;2;38;5;200mb\x1b[0;48;2;1;2;3;4mc\x1b[0;38:2::4:5:6;7md\x1b[me");
    const Row row = screen.row(0);
    EXPECT_EQ(row.at(0).style, (Style{.foreground = {Color::Indexed, 1}, .flags = Style::Bold}));
    EXPECT_EQ(row.at(1).style, (Style{.foreground = {Color::Indexed, 200}, .flags = Style::Faint}));
    EXPECT_EQ(row.at(2).style, (Style{.background = {Color::Rgb, 1, 2, 3}, .flags = Style::Underline}));
    EXPECT_EQ(row.at(3).style, (Style{.foreground = {Color::Rgb, 4, 5, 6}, .flags = Style::Reverse}));
    EXPECT_EQ(row.at(4).style, Style{});
}

TEST(Screen, PlacesWideAndCombiningCharacters)
{
    Screen screen(3, 6);
    screen.write("e\u0301🥲ab漢x");
    EXPECT_EQ(screen.text(), "e\u0301🥲ab\n漢x\n\n");
    EXPECT_EQ(screen.row(0).at(1).width, 2);
    EXPECT_TRUE(screen.row(0).wrapped);
    EXPECT_EQ(screen.cursor(), (Position{1, 3}));

    screen.write("\x1b[2;2H!");
    EXPECT_EQ(screen.row(1).text(), " !x");
}

TEST(Screen, DrawsLinesAndRepeats)
{
    Screen screen(1, 10);
    screen.write("\x1b(0lq\x1b[2bk\x1b(Bq");
    EXPECT_EQ(screen.text(), "┌───┐q\n");
}

TEST(Screen, EditsWithinMargins)
{
    Screen screen(4, 8);
    screen.write("one\r\ntwo\r\nthree\r\nfour\x1b[2;3r\x1b[3;1H\nnew");
    EXPECT_EQ(screen.text(), "one\nthree\nnew\nfour\n");
    EXPECT_EQ(screen.history(), 0);
    screen.write("\x1b[2;2H\x1b[2P\x1b[@\x1b[L");
    EXPECT_EQ(screen.text(), "one\n\nt ee\nfour\n");
}

TEST(Screen, LeavesTheMainScreenAloneOnTheAlternateOne)
{
    Screen screen(2, 10);
    screen.write("$ vim\x1b[?1049h\x1b[H1\r\n2\r\n3");
    EXPECT_EQ(screen.text(), "2\n3\n");
    screen.write("\x1b[?1049l!");
    EXPECT_EQ(screen.text(), "$ vim!\n\n");
    EXPECT_EQ(screen.history(), 0);
}

TEST(Screen, BreaksLinesAnewWhenResized)
{
    Screen screen(3, 10);
    screen.write("first\r\n0123456789abc\r\n$ ");
    screen.resize(3, 5);
    EXPECT_EQ(screen.text(), "56789\nabc\n$\n");
    EXPECT_EQ(screen.cursor(), (Position{2, 2}));
    screen.resize(4, 20);
    EXPECT_EQ(screen.text(), "first\n0123456789abc\n$\n\n");
    EXPECT_EQ(screen.cursor(), (Position{2, 2}));
}

TEST(Screen, StaysClearedWhenResized)
{
    Screen screen(3, 10);
    screen.write("1\r\n2\r\n3\r\n4\r\n5\x1b[H\x1b[2J$ ");
    screen.resize(5, 12);
    EXPECT_EQ(screen.text(), "$\n\n\n\n\n");
    EXPECT_EQ(screen.history(), 2);
}

TEST(Screen, BoundsItsScrollback)
{
    Screen screen(2, 200);
    for (int line = 0; line < 10100; ++line)
        screen.write(std::to_string(line) + "\r\n");
    EXPECT_EQ(screen.history(), Scrollback::mostRows);
    EXPECT_EQ(screen.row(-1).text(), "10098");
    EXPECT_EQ(screen.firstRowNumber(), 10099);

    std::string colourful;
    for (int col = 0; col < 200; ++col)
        colourful += "\x1b[38;5;" + std::to_string(col) + "mx";
    for (int line = 0; line < 1000; ++line)
        screen.write(colourful);
    EXPECT_LT(screen.history(), 1000);
    EXPECT_GT(screen.history(), 500);
}

TEST(Screen, RemembersWebLinksOnly)
{
    Screen screen(1, 10);
    screen.write("\x1b]8;;https://example.test/\aa\x1b]8;;file:///etc/passwd\ab");
    EXPECT_EQ(screen.link(screen.row(0).at(0).style.link), "https://example.test/");
    EXPECT_EQ(screen.row(0).at(1).style.link, 0);
}

} // namespace
} // namespace paddock::terminal
