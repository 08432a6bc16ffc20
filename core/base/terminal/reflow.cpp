#include "core/base/terminal/reflow.h"

#include <algorithm>

namespace paddock::terminal {

namespace {

/// Takes rows one by one and breaks their lines at another width. Only the newest `keep` rows stay
/// unpacked, so memory does not depend on the length of the scrollback.
struct Breaker {
    Scrollback& scrollback;
    std::size_t keep;
    int cols;
    std::deque<Row> rows{Row{}};
    /// Rows are counted from the first, whether or not they have been packed.
    int last = 0;
    Position cursor{-1, 0};

    void newRow()
    {
        rows.emplace_back();
        ++last;
        // What is below the cursor is cut off rather than pushing the cursor off the screen.
        if (rows.size() > keep && (cursor.row < 0 || last - cursor.row < static_cast<int>(keep))) {
            scrollback.push(rows.front());
            rows.pop_front();
        }
    }

    void add(Row row, int cursorCol, bool more)
    {
        while (!row.wrapped && row.size() > 0 && row.cells.back() == row.at(row.size()))
            row.cells.pop_back();
        for (int col = 0; col < std::max(row.size(), cursorCol + 1); ++col) {
            const Cell cell = row.at(col);
            if (rows.back().size() + cell.width > cols) {
                rows.back().wrapped = true;
                newRow();
            }
            if (col == cursorCol)
                cursor = {last, rows.back().size() - (cell.width == 0 ? 1 : 0)};
            if (cell.width > 0)
                rows.back().put(rows.back().size(), cell);
        }
        if (!row.wrapped) {
            rows.back().tail = row.tail;
            if (more)
                newRow();
        }
    }
};

} // namespace

void reflow(Scrollback& scrollback, std::vector<Row>& screen, Position& cursor, int oldCols, int rows,
            int cols)
{
    const auto height = [&] { return static_cast<int>(screen.size()); };
    const bool atBottom = cursor.row == height() - 1;
    while (height() > cursor.row + 1 && screen.back().text().empty())
        screen.pop_back();

    if (cols != oldCols) {
        const Scrollback old = scrollback;
        scrollback.clear();
        // A screen that was cleared stays so: its first line remains at the top for as long as all fits.
        Breaker breaker{scrollback, static_cast<std::size_t>(rows), cols};
        for (int index = 0; index < old.size(); ++index)
            breaker.add(old.at(index), -1, true);
        for (; !atBottom && breaker.rows.size() > 1; breaker.rows.pop_front())
            scrollback.push(breaker.rows.front());
        for (int row = 0; row < height(); ++row)
            breaker.add(std::move(screen[row]), row == cursor.row ? cursor.col : -1, row + 1 < height());
        screen.assign(breaker.rows.begin(), breaker.rows.end());
        cursor = {breaker.cursor.row - (breaker.last + 1 - height()), breaker.cursor.col};
    }

    for (; height() > rows && cursor.row > 0; --cursor.row) {
        scrollback.push(screen.front());
        screen.erase(screen.begin());
    }
    for (; atBottom && height() < rows && scrollback.size() > 0; ++cursor.row)
        screen.insert(screen.begin(), scrollback.pop());
    screen.resize(rows);
}

} // namespace paddock::terminal
