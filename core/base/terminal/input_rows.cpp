#include "core/base/terminal/input_rows.h"

#include "core/base/terminal/screen.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <fnmatch.h>

namespace paddock::terminal {
namespace {

constexpr int rowsOnEitherSide = 3;
constexpr std::size_t sideBarGap = 10;

std::string wordsOfRow(const Row& row, std::optional<int> cursor)
{
    std::string words;
    for (int col = 0; col < std::max(row.size(), cursor.value_or(-1) + 1); ++col) {
        if (col == cursor)
            words += cursorMark;
        const Cell cell = row.at(col);
        if (cell.width > 0)
            words += cell.style.has(Style::Faint) || cell.text() == "\u00a0" ? " " : cell.text();
    }
    const std::string_view trimmed = text::trim(words);
    return std::string(trimmed.substr(0, trimmed.find(std::string(sideBarGap, ' '))));
}

} // namespace

std::vector<std::string> rowsAroundCursor(const Screen& screen)
{
    const Position cursor = screen.cursor();
    std::vector<std::string> rows;
    for (int row = cursor.row - rowsOnEitherSide; row <= cursor.row + rowsOnEitherSide; ++row)
        rows.push_back(
            row < 0 || row >= screen.rows()
                ? ""
                : wordsOfRow(screen.row(row), row == cursor.row ? std::optional(cursor.col) : std::nullopt));
    return rows;
}

bool matchesRows(const std::string& pattern, const std::vector<std::string>& rows)
{
    const auto lines = text::split(pattern, '\n');
    const auto marked =
        std::ranges::find_if(lines, [](const auto& line) { return line.contains(cursorMark); });
    std::ptrdiff_t row = std::ssize(rows) / 2 - (marked - lines.begin());
    return marked != lines.end() && std::ranges::all_of(lines, [&](const std::string& line) {
               const bool negated = line.starts_with('!');
               const std::ptrdiff_t at = row++;
               return at >= 0 && at < std::ssize(rows) &&
                      (::fnmatch(line.substr(negated ? 1 : 0).c_str(), rows[at].c_str(), 0) == 0) != negated;
           });
}

} // namespace paddock::terminal
