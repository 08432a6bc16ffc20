#pragma once

#include <string>
#include <string_view>
#include <vector>

/// How the place looks where a program takes typed text.
namespace paddock::terminal {

class Screen;

constexpr std::string_view cursorMark = "{cursor}";

/// The cursor's row with `cursorMark` in it, and a few on either side, which are empty beyond the screen.
/// Each is trimmed, lacks its faint text, which is how programs draw hints, and ends at a wide gap, where
/// a side bar would begin.
std::vector<std::string> rowsAroundCursor(const Screen& screen);

/// `pattern` has a line with wildcards for each row, and the one with `cursorMark` stands for the cursor's.
/// A line that starts with "!" must not match.
bool matchesRows(const std::string& pattern, const std::vector<std::string>& rows);

} // namespace paddock::terminal
