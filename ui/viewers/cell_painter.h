#pragma once

#include "core/base/terminal/cell.h"

#include <QColor>
#include <QFont>
#include <QRect>

class QPainter;

namespace paddock::ui {

/// Draws rows of a terminal in the theme's fixed-width font and its light or dark colours.
class CellPainter {
public:
    /// Between any text and its background, whatever colours the program chose.
    static constexpr double leastContrast = 4.5;

    /// Each step of zoom is a tenth larger.
    explicit CellPainter(int zoom = 0);

    QSize cell() const { return m_cell; }
    const QFont& font() const { return m_fonts[0]; }

    static QColor paperOf(const terminal::Style& style);

    /// `origin` is the top left corner of the row's first cell.
    void paintBackground(QPainter& painter, QPoint origin, const terminal::Row& row, int cols) const;
    void paintText(QPainter& painter, QPoint origin, const terminal::Row& row) const;
    /// One cell in a given colour, as under the cursor.
    void paintCell(QPainter& painter, QPoint origin, const terminal::Cell& cell, const QColor& ink) const;

private:
    void paintRun(QPainter& painter, const QRect& area, const QString& text, const terminal::Style& style,
                  const QColor& ink) const;

    void paintEmoji(QPainter& painter, const QRect& area, const QString& text, const QColor& ink) const;

    QFont m_emoji;
    /// Plain, bold, italic, and both.
    std::array<QFont, 4> m_fonts;
    QSize m_cell;
    int m_baseline;
};

} // namespace paddock::ui
