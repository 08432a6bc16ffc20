#include "core/base/terminal/cell.h"

#include <algorithm>
#include <clocale>
#include <cstring>
#include <cwchar>

namespace paddock::terminal {

std::string_view Cell::text() const
{
    return {bytes.data(), ::strnlen(bytes.data(), bytes.size())};
}

void Cell::append(std::string_view utf8)
{
    const auto used = text().size();
    if (used + utf8.size() <= bytes.size())
        std::ranges::copy(utf8, bytes.begin() + used);
}

Cell Row::at(int col) const
{
    return col < size() ? cells[col] : Cell{.style = {.background = tail}};
}

std::string Row::text(int begin, int end) const
{
    std::string out;
    for (int col = std::max(begin, 0); col < std::min(end, size()); ++col)
        out += cells[col].text();
    if (end >= size() && !wrapped)
        out.erase(out.find_last_not_of(' ') + 1);
    return out;
}

void Row::extend(int cols)
{
    if (size() < cols)
        cells.resize(cols, Cell{.style = {.background = tail}});
}

/// Half of a wide character cannot be shown, so an edit that starts or ends inside one blanks it.
void Row::splitWideAt(int col)
{
    if (col > 0 && col < size() && cells[col].width == 0)
        cells[col] = cells[col - 1] = Cell{.style = {.background = cells[col].style.background}};
}

void Row::put(int col, const Cell& cell)
{
    if (col == size() && cell.width == 1) {
        cells.push_back(cell);
        return;
    }
    splitWideAt(col);
    splitWideAt(col + cell.width);
    extend(col + cell.width);
    cells[col] = cell;
    if (cell.width == 2)
        cells[col + 1] = Cell{.style = cell.style, .bytes = {}, .width = 0};
}

void Row::erase(int begin, int end, Color background, int cols)
{
    splitWideAt(begin);
    if (end >= cols) {
        if (background != tail)
            extend(begin);
        truncate(begin);
        tail = background;
        wrapped = false;
        return;
    }
    splitWideAt(end);
    extend(end);
    std::fill(cells.begin() + begin, cells.begin() + end, Cell{.style = {.background = background}});
}

void Row::shift(int col, int count, Color background, int cols)
{
    splitWideAt(col);
    if (count > 0) {
        extend(col);
        cells.insert(cells.begin() + col, count, Cell{.style = {.background = background}});
        truncate(cols);
        return;
    }
    const int end = std::min(col - count, cols);
    splitWideAt(end);
    extend(background == tail ? end : cols);
    cells.erase(cells.begin() + col, cells.begin() + end);
    tail = background;
    wrapped = false;
}

void Row::truncate(int cols)
{
    splitWideAt(cols);
    if (size() > cols)
        cells.resize(cols);
}

int cellWidth(char32_t character)
{
    if (character < 0x300)
        return 1;
    // The process may run in any locale, and wcwidth() knows Unicode only in a UTF-8 one.
    static const locale_t unicode = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const locale_t previous = ::uselocale(unicode);
    const int width = ::wcwidth(static_cast<wchar_t>(character));
    ::uselocale(previous);
    const bool newerEmoji = character >= 0x1F900 && character <= 0x1FAFF;
    return width >= 0 ? width : (newerEmoji ? 2 : 1);
}

} // namespace paddock::terminal
