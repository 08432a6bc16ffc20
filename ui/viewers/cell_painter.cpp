#include "ui/viewers/cell_painter.h"

#include "ui/kit/painting.h"
#include "ui/viewers/box_glyphs.h"
#include "ui/viewers/contrast.h"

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

/// Programs choose colours for the background that they expect, and keep them when the scheme changes.
QColor inkOf(const Style& style, char32_t character = ' ')
{
    const QColor paper = CellPainter::paperOf(style);
    if (style.has(Style::Hidden))
        return paper;
    QColor ink = style.has(Style::Reverse) ? resolved(style.background, theme::Color::Surface)
                                           : resolved(style.foreground, theme::Color::Text);
    if (style.has(Style::Faint))
        ink = mixed(ink, paper, 0.38F);
    // Blocks and Powerline's arrows keep their exact colour, since they join up with backgrounds.
    if ((character >= U'▀' && character <= U'▟') || (character >= 0xE0B0 && character <= 0xE0BF))
        return ink;
    constexpr double leastForLines = 1.8;
    return withContrast(ink, paper,
                        character >= U'─' && character < U'▀' ? leastForLines : CellPainter::leastContrast);
}

/// Agents draw with a few symbols that common fonts lack.
QString withCommonSymbols(QString text)
{
    return text.replace(u'⎿', u'└').replace(u'⏵', u'▸').replace(u'⏺', u'●');
}

QString textOfCell(const terminal::Cell& cell)
{
    return QString::fromUtf8(cell.text().data(), static_cast<qsizetype>(cell.text().size()));
}

char32_t firstCharacterOf(const QString& text)
{
    return text.toUcs4().value(0);
}

bool isFlagLetter(char32_t character)
{
    return character >= 0x1F1E6 && character <= 0x1F1FF;
}

bool isEmoji(const QString& text, int width)
{
    const char32_t first = firstCharacterOf(text);
    const bool pictorial = (first >= 0x1F000 && first <= 0x1FAFF) || (first >= 0x231A && first <= 0x2B55);
    return text.contains(QChar(0xFE0F)) || isFlagLetter(first) || (pictorial && width == 2);
}

/// Programs count each part of a flag, a family or a toned hand as a character, but it is one picture.
bool continuesEmoji(const QString& emoji, const QString& next)
{
    const char32_t first = firstCharacterOf(next);
    return (emoji.endsWith(QChar(0x200D)) && first >= 0x2000) || (first >= 0x1F3FB && first <= 0x1F3FF) ||
           (emoji.size() == 2 && isFlagLetter(firstCharacterOf(emoji)) && isFlagLetter(first));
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
    // Asked for by name, or a text font's outline of the same character would be found first.
    m_emoji.setFamilies({"Noto Color Emoji", "emoji"});
    m_emoji.setPixelSize(std::min(m_cell.height(), 2 * m_cell.width()) * 7 / 8);
    for (std::size_t index = 0; index < m_fonts.size(); ++index) {
        QFont& font = m_fonts.at(index) = base;
        font.setBold((index & 1) != 0);
        font.setItalic((index & 2) != 0);
        // Cells are whole pixels, so that a run of text stays on the grid and backgrounds have no seams.
        font.setLetterSpacing(QFont::AbsoluteSpacing,
                              m_cell.width() - QFontMetricsF(font).horizontalAdvance('M'));
    }
}

QColor CellPainter::paperOf(const Style& style)
{
    return style.has(Style::Reverse) ? resolved(style.foreground, theme::Color::Text)
                                     : resolved(style.background, theme::Color::Surface);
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
        if (!ascii.isEmpty()) {
            const QSize size(static_cast<int>(ascii.size()) * m_cell.width(), m_cell.height());
            paintRun(painter, {corner, size}, ascii, first.style, inkOf(first.style));
            continue;
        }
        const int start = std::exchange(col, col + std::max<int>(first.width, 1));
        QString text = textOfCell(first);
        if (!isEmoji(text, first.width) || first.style.has(Style::Hidden)) {
            paintCell(painter, corner, first, inkOf(first.style, firstCharacterOf(text)));
            continue;
        }
        for (; col < row.size() && continuesEmoji(text, textOfCell(row.cells[col]));
             col += std::max<int>(row.cells[col].width, 1))
            text += textOfCell(row.cells[col]);
        const int cells = col - start > 1 || row.at(col).text() == " " ? 2 : 1;
        paintEmoji(painter, {corner, QSize(cells * m_cell.width(), m_cell.height())}, text,
                   inkOf(first.style));
    }
}

void CellPainter::paintCell(QPainter& painter, QPoint origin, const terminal::Cell& cell,
                            const QColor& ink) const
{
    const auto text = withCommonSymbols(textOfCell(cell));
    const QRect area(origin, QSize(cell.width * m_cell.width(), m_cell.height()));
    if (isEmoji(text, cell.width) && !cell.style.has(Style::Hidden))
        paintEmoji(painter, area, text, ink);
    else if (!text.isEmpty() && !drawBoxGlyph(painter, area, text[0].unicode(), ink))
        paintRun(painter, area, text, cell.style, ink);
}

void CellPainter::paintEmoji(QPainter& painter, const QRect& area, const QString& text,
                             const QColor& ink) const
{
    QFont font = m_emoji;
    if (const int wide = QFontMetrics(font).horizontalAdvance(text); wide > area.width() + 2)
        font.setPixelSize(std::max(font.pixelSize() * (area.width() + 2) / wide, 1));
    painter.setFont(font);
    painter.setPen(ink);
    painter.drawText(area, Qt::AlignCenter | Qt::TextDontClip, text);
}

void CellPainter::paintRun(QPainter& painter, const QRect& area, const QString& text, const Style& style,
                           const QColor& ink) const
{
    QFont font = m_fonts.at((style.has(Style::Bold) ? 1 : 0) + (style.has(Style::Italic) ? 2 : 0));
    if (text.back().unicode() >= 0x300)
        font.setStyleStrategy(QFont::PreferDefault); // Combining marks need shaping.
    painter.setFont(font);
    painter.setPen(ink);
    // A wide letter comes from another font, and may be narrower than its two cells.
    const bool wide = area.width() == 2 * m_cell.width() && text.front().unicode() >= 0x1100;
    const int indent = wide ? std::max(area.width() - QFontMetrics(font).horizontalAdvance(text), 0) / 2 : 0;
    painter.drawText(area.left() + indent, area.top() + m_baseline, text);
    if (style.has(Style::Underline))
        painter.fillRect(area.left(), area.top() + m_baseline + 2, area.width(), 1, ink);
    else if (style.link != 0)
        painter.fillRect(area.left(), area.top() + m_baseline + 2, area.width(), 1,
                         QBrush(ink, Qt::Dense4Pattern));
    if (style.has(Style::Strike))
        painter.fillRect(area.left(), area.center().y() + 1, area.width(), 1, ink);
}

} // namespace paddock::ui
