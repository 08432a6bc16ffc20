#include "ui/window/sidebar_delegate.h"

#include "ui/window/sidebar_model.h"

#include <QPainter>

namespace paddock::ui {
namespace {

using theme::Color;
using theme::Font;
using theme::space;

const SidebarModel::Row& rowAt(const QModelIndex& index)
{
    return static_cast<const SidebarModel*>(index.model())->at(index);
}

/// The gap that sets a project apart from the one above.
int gapAbove(const QModelIndex& index)
{
    return rowAt(index).place.kind == Place::Kind::Project && index.row() > 0 ? space(3) : 0;
}

/// Draws what ends the first line, and returns the room that this takes.
int paintEnd(QPainter& painter, const QRect& line, const SidebarModel::Row& row)
{
    if (row.waiting > 1) {
        const auto count = QString::number(row.waiting);
        QRect badge({}, badgeSize(count));
        badge.moveTopRight(line.topRight());
        drawBadge(painter, badge, count, Color::Waiting, Color::WaitingFill);
        return badge.width() + space(1);
    }
    if (row.holdsAttempts()) {
        drawSymbol(painter, line.adjusted(line.width() - space(3), 0, 0, 0),
                   row.isOpen ? Symbol::Down : Symbol::Right, theme::color(Color::Muted));
        return space(4);
    }
    return 0;
}

void paintSandbox(QPainter& painter, const QRect& area, const SidebarModel::Row& row)
{
    QRect first(area.left(), area.top() + space(1) + 1, area.width(), symbolWidth() + 2);
    if (row.isAttempt)
        first.setLeft(first.left() + space(4));
    drawSymbol(painter, {first.left() - 2, first.top(), symbolWidth(), first.height()}, row.status.symbol,
               theme::color(row.status.ink));
    first.setLeft(first.left() + symbolWidth() + 2);
    const auto second = first.translated(0, first.height());
    first.setWidth(first.width() - paintEnd(painter, first, row));
    drawText(painter, first, row.title, row.status.unread ? Font::Strong : Font::Body, Color::Text);

    // The time gives way first, then the agent's name.
    const auto after = QList<Span>{{" · "}} + row.news;
    const int room = second.width() - widthOf(after) - 2;
    const auto who = QFontMetrics(theme::font(Font::Small)).elidedText(row.who, Qt::ElideRight, room);
    auto spans = who.isEmpty() || who == u"…" ? row.news : QList<Span>{{who}} + after;
    if (const Span age{' ' + row.status.age};
        !row.status.age.isEmpty() && !row.holdsAttempts() && widthOf({{row.who}, age}) <= room)
        spans.insert(spans.size() - row.news.size() + 1, age);
    drawSpans(painter, second, spans);
}

void paintCompact(QPainter& painter, const QRect& area, const SidebarModel::Row& row)
{
    const bool project = row.place.kind == Place::Kind::Project;
    const int half = project ? 0 : area.height() / 2;
    drawSymbol(painter, area.adjusted(0, 0, 0, -half), row.status.symbol, theme::color(row.status.ink));
    drawText(painter, area.adjusted(0, half, 0, 0), row.title, project ? Font::Caption : Font::Small,
             project ? Color::Muted : Color::Text, Qt::AlignHCenter,
             project ? Qt::ElideRight : Qt::ElideMiddle);
}

} // namespace

void SidebarDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                            const QModelIndex& index) const
{
    const auto& row = rowAt(index);
    const auto box = option.rect.adjusted(space(2), gapAbove(index) + 1, -space(2), -1);
    const bool selected = option.state & QStyle::State_Selected;
    const bool focused =
        (option.state & QStyle::State_HasFocus) && (option.state & QStyle::State_KeyboardFocusChange);
    if (selected || focused || (option.state & QStyle::State_MouseOver)) {
        const auto fill =
            mixed(theme::color(Color::Panel), theme::color(Color::Selection), selected ? 1 : 0.5);
        drawBox(*painter, box, fill, focused ? theme::color(Color::Accent) : fill);
    }
    const auto area = box.adjusted(space(2) + 2, 0, -space(2), 0);
    if (option.rect.width() < 8 * symbolWidth())
        paintCompact(*painter, box.adjusted(2, 2, -2, -2), row);
    else if (row.place.kind == Place::Kind::Project)
        drawText(*painter, area, row.title, Font::Caption, selected ? Color::Text : Color::Muted);
    else
        paintSandbox(*painter, area, row);
}

QSize SidebarDelegate::sizeHint(const QStyleOptionViewItem&, const QModelIndex& index) const
{
    const int lines = rowAt(index).place.kind == Place::Kind::Project ? 1 : 2;
    return {0, gapAbove(index) + lines * (symbolWidth() + 2) + space(3)};
}

} // namespace paddock::ui
