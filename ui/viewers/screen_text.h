#pragma once

#include "core/base/terminal/screen.h"

#include <QString>

/// Reading a terminal's screen and scrollback as text, with wrapped rows joined.
namespace paddock::ui {

/// A cell by its row's number (see Screen::firstRowNumber), which stays with the text as it scrolls.
struct ScreenPoint {
    qint64 row = 0;
    int col = 0;

    auto operator<=>(const ScreenPoint&) const = default;
};

/// Without its end.
struct ScreenRange {
    ScreenPoint begin;
    ScreenPoint end;

    bool isEmpty() const { return begin >= end; }
    bool operator==(const ScreenRange&) const = default;
};

struct Link {
    QString address;
    ScreenRange range;

    bool operator==(const Link&) const = default;
};

/// Rows that have left the scrollback count as empty in all of these.
QString textIn(const terminal::Screen& screen, ScreenRange range);
ScreenRange wordAt(const terminal::Screen& screen, ScreenPoint point);
ScreenRange lineAt(const terminal::Screen& screen, ScreenPoint point);
/// The http or https address that a cell links to or is part of, or an empty one.
Link linkAt(const terminal::Screen& screen, ScreenPoint point);
/// The nearest match that starts before or after `from`, ignoring case and going round. Empty if there is
/// none.
ScreenRange findText(const terminal::Screen& screen, const QString& needle, ScreenPoint from, bool backwards);
/// Every match in the lines that reach into these rows.
std::vector<ScreenRange> matchesIn(const terminal::Screen& screen, const QString& needle, qint64 firstRow,
                                   qint64 lastRow);

} // namespace paddock::ui
