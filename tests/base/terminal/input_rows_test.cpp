#include "core/base/terminal/input_rows.h"

#include "core/base/terminal/screen.h"

#include <gtest/gtest.h>

namespace paddock::terminal {
namespace {

bool drawnMatches(const std::string& pattern, std::string_view drawn)
{
    Screen screen(10, 60);
    screen.write(drawn);
    return matchesRows(pattern, rowsAroundCursor(screen));
}

TEST(InputRows, AnEmptyInputIsToldFromADraftAndFromADialog)
{
    const std::string input = "!|*\n> {cursor}\n--*";
    EXPECT_TRUE(drawnMatches(input, "\r\n  >\u00a0\x1b[2mA hint\x1b[0m\x1b[40Gside bar\r\n----\x1b[2;5H"));
    EXPECT_FALSE(drawnMatches(input, "\r\n  > a draft\r\n----\x1b[2;5H"));
    EXPECT_FALSE(drawnMatches(input, "|\r\n  > \r\n----\x1b[2;5H"));
    EXPECT_FALSE(drawnMatches(input, "\r\n  > \r\n  more\x1b[2;5H"));
    EXPECT_FALSE(drawnMatches(input, "\r\n  > \r\n----\r\nSearch: "));
    EXPECT_FALSE(drawnMatches("*\n*\n*\n*\n> {cursor}", "> "));
}

} // namespace
} // namespace paddock::terminal
