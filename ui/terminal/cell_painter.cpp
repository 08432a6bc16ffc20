#include "ui/terminal/cell_painter.h"

#include "ui/common/painting.h"
#include "ui/terminal/box_glyphs.h"

#include <QPainter>
#include <cmath>

namespace paddock::ui {
namespace {

using terminal::Style;

// clang-format off
constexpr std::array<QRgb, 16> ansiOnLight{
    0x24292f, 0xc9222e, 0x1a7f37, 0x8a6300, 0x0a60c8, 0x8a46c8, 0x14777f, 0xc4cad2,
    0x69727e, 0xd9434d, 0x22913f, 0x9c7400, 0x2a7de1, 0xa05fdc, 0x1b8e98, 0xf4f5f7};
constexpr std::array<QRgb, 16> ansiOnDark{
    0x22272e, 0xf47067, 0x57c06b, 0xd9b04c, 0x5ca3f5, 0xc08cf5, 0x45c2cc, 0xc3cad3,
    0x7a8491, 0xff938a, 0x7ddb8c, 0xf0cd6b, 0x88bfff, 0xd9b3ff, 0x72dbe3, 0xffffff};
// clang-format on

QColor resolved(terminal::Color color, theme::Color otherwise)
{
    if (color.kind == terminal::Color::Default)
        return theme::color(otherwise);
    if (color.kind == terminal::Color::Rgb)
        return {color.red, color.green, color.blue};
    const int index = color.red;
    if (index < 16)
        return {(theme::isDark() ? ansiOnDark : ansiOnLight).at(index)};
    if (index >= 232)
        return {8 + 10 * (index - 232), 8 + 10 * (index - 232), 8 + 10 * (index - 232)};
    const auto level = [](int step) { return step == 0 ? 0 : 55 + 40 * step; };
    return {level((index - 16) / 36), level((index - 16) / 6 % 6), level((index - 16) % 6)};
}

QColor paperOf(const Style& style)
{
    return style.has(Style::Reverse) ? resolved(style.foreground, theme::Color::Text)
                                     : resolved(style.background, theme::Color::Surface);
}

QColor inkOf(const Style& style)
{
    const QColor paper = paperOf(style);
    if (style.has(Style::Hidden))
        return paper;
    const QColor ink = style.has(Style::Reverse) ? resolved(style.background, theme::Color::Surface)
                                                 : resolved(style.foreground, theme::Color::Text);
    return style.has(Style::Faint) ? mixed(ink, paper, 0.38F) : ink;
}

/// Programs choose colours for the background that they expect, such as white for text on a dark one.
QColor readableInkOf(const Style& style)
{
    constexpr int leastDifference = 96;
    const QColor paper = paperOf(style);
    const QColor ink = inkOf(style);
    const int behind = qGray(paper.rgb());
    const bool meantToHide =
        style.has(Style::Hidden) || (ink == paper && style.background.kind != terminal::Color::Default);
    if (meantToHide || std::abs(qGray(ink.rgb()) - behind) >= leastDifference)
        return ink;
    const int extreme = behind > 127 ? 0 : 255;
    const int wanted = behind + (behind > 127 ? -leastDifference : leastDifference);
    return mixed(ink, QColor(extreme, extreme, extreme),
                 static_cast<float>(wanted - qGray(ink.rgb())) /
                     static_cast<float>(extreme - qGray(ink.rgb())));
}

/// Agents draw with a few symbols that common fonts lack.
QString withCommonSymbols(QString text)
{
    return text.replace(u'⎿', u'└').replace(u'⏵', u'▸').replace(u'⏺', u'●');
}

} // namespace

CellPainter::CellPainter(int zoom)
{
    QFont base = theme::font(theme::Font::Mono);
    base.setPointSizeF(base.pointSizeF() * 1.06 * std::pow(1.1, zoom));
    base.setKerning(false);
    const QFontMetricsF metrics(base);
    m_cell = {qRound(metrics.horizontalAdvance('M')), qRound(metrics.height())};
    m_baseline = qRound(metrics.ascent());
    for (std::size_t index = 0; index < m_fonts.size(); ++index) {
        QFont& font = m_fonts.at(index) = base;
        font.setBold((index & 1) != 0);
        font.setItalic((index & 2) != 0);
        // Cells are whole pixels, so that a run of text stays on the grid and backgrounds have no seams.
        font.setLetterSpacing(QFont::AbsoluteSpacing,
                              m_cell.width() - QFontMetricsF(font).horizontalAdvance('M'));
    }
}

void CellPainter::paintBackground(QPainter& painter, QPoint origin, const terminal::Row& row, int cols) const
{
    const QColor surface = theme::color(theme::Color::Surface);
    for (int col = 0; col < cols;) {
        const Style style = row.at(col).style;
        const int start = col;
        while (col < cols && row.at(col).style == style)
            col = col < row.size() ? col + 1 : cols;
        if (const QColor paper = paperOf(style); paper != surface)
            painter.fillRect(origin.x() + start * m_cell.width(), origin.y(), (col - start) * m_cell.width(),
                             m_cell.height(), paper);
    }
}

void CellPainter::paintText(QPainter& painter, QPoint origin, const terminal::Row& row) const
{
    for (int col = 0; col < row.size();) {
        const auto& first = row.cells[col];
        const QPoint corner = origin + QPoint(col * m_cell.width(), 0);
        // Other characters may come from another font, with another advance, so each is placed by itself.
        QString ascii;
        for (; col < row.size() && row.cells[col].text().size() == 1 && row.cells[col].style == first.style;
             ++col)
            ascii += QLatin1Char(row.cells[col].bytes[0]);
        if (ascii.isEmpty()) {
            paintCell(painter, corner, first, inkOf(first.style));
            col += std::max<int>(first.width, 1);
        } else {
            const QSize size(static_cast<int>(ascii.size()) * m_cell.width(), m_cell.height());
            paintRun(painter, {corner, size}, ascii, first.style, readableInkOf(first.style));
        }
    }
}

void CellPainter::paintCell(QPainter& painter, QPoint origin, const terminal::Cell& cell,
                            const QColor& ink) const
{
    const auto text =
        withCommonSymbols(QString::fromUtf8(cell.text().data(), static_cast<qsizetype>(cell.text().size())));
    const QRect area(origin, QSize(cell.width * m_cell.width(), m_cell.height()));
    if (!text.isEmpty() && !drawBoxGlyph(painter, area, text[0].unicode(), ink))
        paintRun(painter, area, text, cell.style, ink);
}

void CellPainter::paintRun(QPainter& painter, const QRect& area, const QString& text, const Style& style,
                           const QColor& ink) const
{
    QFont font = m_fonts.at((style.has(Style::Bold) ? 1 : 0) + (style.has(Style::Italic) ? 2 : 0));
    if (text.back().unicode() >= 0x300)
        font.setStyleStrategy(QFont::PreferDefault); // Combining marks need shaping.
    painter.setFont(font);
    painter.setPen(ink);
    painter.drawText(area.left(), area.top() + m_baseline, text);
    if (style.has(Style::Underline))
        painter.fillRect(area.left(), area.top() + m_baseline + 2, area.width(), 1, ink);
    else if (style.link != 0)
        painter.fillRect(area.left(), area.top() + m_baseline + 2, area.width(), 1,
                         QBrush(ink, Qt::Dense4Pattern));
    if (style.has(Style::Strike))
        painter.fillRect(area.left(), area.center().y() + 1, area.width(), 1, ink);
}

} // namespace paddock::ui
