#include "ui/turns/entry_row.h"

#include "ui/viewers/diff_painter.h"

#include <QPainter>

namespace paddock::ui {

int entryHeadHeight()
{
    return QFontMetrics(theme::font(theme::Font::Body)).height() + 3;
}

void drawEntryHead(QPainter& painter, QRect area, const Entry& entry)
{
    using theme::Color;
    using theme::Font;
    const auto widthIn = [](Font font, const QString& text) {
        return text.isEmpty() ? 0 : QFontMetrics(theme::font(font)).horizontalAdvance(text) + theme::space(2);
    };
    area.setRight(area.right() -
                  drawLineCounts(painter, area, entry.turn.lines.added, entry.turn.lines.removed));
    drawText(painter, area, entry.files, Font::Small, Color::Muted, Qt::AlignRight);
    area.setRight(area.right() - widthIn(Font::Small, entry.files));
    if (entry.symbol != Symbol::None) {
        drawSymbol(painter, {area.left() - 2, area.top(), symbolWidth() - 2, area.height()}, entry.symbol,
                   theme::color(entry.ink));
        area.setLeft(area.left() + symbolWidth());
    }
    const Font font = entry.kind == Entry::Kind::Turn ? Font::Caption : Font::Small;
    drawText(painter, area, entry.name, font, Color::Text);
    area.setLeft(area.left() + widthIn(font, entry.name));
    if (area.width() > 0)
        drawText(painter, area, entry.facts, Font::Small, Color::Muted);
}

EntryRow::EntryRow()
{
    // The list takes the keys.
    setFocusPolicy(Qt::NoFocus);
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
}

void EntryRow::setEntry(const Entry& entry)
{
    if (entry == m_entry)
        return;
    m_entry = entry;
    setAccessibleName(entry.spoken());
    setFixedHeight(entry.kind == Entry::Kind::Turn ? 3 * entryHeadHeight() + theme::space(5)
                                                   : entryHeadHeight() + 2);
    update();
}

void EntryRow::paintEvent(QPaintEvent* /*event*/)
{
    using theme::Color;
    QPainter painter(this);
    const bool isTurn = m_entry.kind == Entry::Kind::Turn;
    const QColor fill = theme::color(underMouse() ? Color::Panel : Color::Surface);
    drawBox(painter, rect(), fill, isTurn ? theme::color(Color::Border) : fill, theme::radius + 2);
    QRect line(theme::space(4), isTurn ? theme::space(5) / 2 : 1, width() - theme::space(8),
               entryHeadHeight());
    drawEntryHead(painter, line, m_entry);
    if (!isTurn)
        return;
    line.translate(0, line.height());
    drawText(painter, line, m_entry.brief, theme::Font::Strong, Color::Text);
    line.translate(0, line.height());
    drawText(painter, line, m_entry.summary, theme::Font::Small, Color::Muted);
}

} // namespace paddock::ui
