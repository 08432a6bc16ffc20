#include "ui/window/sidebar_delegate.h"

#include "ui/kit/wording.h"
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

void paintSandbox(QPainter& painter, const QRect& area, const SidebarModel::Row& row, bool selected)
{
    QRect first(area.left(), area.top() + space(1) + 1, area.width(), symbolWidth() + 2);
    drawSymbol(painter, {first.left() - 2, first.top(), symbolWidth(), first.height()}, row.status.symbol,
               theme::color(row.status.ink));
    first.setLeft(first.left() + symbolWidth() + 2);
    auto second = first.translated(0, first.height());

    if (row.waiting > 0 || row.changes > 0) {
        const bool waits = row.waiting > 0;
        const auto text =
            waits ? QString::number(row.waiting)
                  : counted(row.changes, SidebarModel::tr("1 file"), SidebarModel::tr("%1 files"));
        QRect badge({}, badgeSize(text));
        badge.moveTopRight(first.topRight());
        drawBadge(painter, badge, text, waits ? Color::Waiting : Color::Muted,
                  waits ? Color::WaitingFill : (selected ? Color::Panel : Color::Selection));
        first.setRight(badge.left() - space(1));
    }
    drawText(painter, first, row.title, selected ? Font::Strong : Font::Body, Color::Text);

    // The agent's name gives way before the state does, and how long it has run before either.
    const QFontMetrics metrics(theme::font(Font::Small));
    auto detail = " · " + row.status.detail;
    if (row.status.symbol == Symbol::Dot &&
        metrics.horizontalAdvance(row.subtitle + detail) >= second.width())
        detail = " · " + row.status.word;
    const auto agent = metrics.elidedText(row.subtitle, Qt::ElideRight,
                                          second.width() - metrics.horizontalAdvance(detail) - 1);
    drawText(painter, second, agent.isEmpty() || agent == u"…" ? row.status.detail : agent + detail,
             Font::Small, Color::Muted);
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
        paintSandbox(*painter, area, row, selected);
}

QSize SidebarDelegate::sizeHint(const QStyleOptionViewItem&, const QModelIndex& index) const
{
    const int lines = rowAt(index).place.kind == Place::Kind::Project ? 1 : 2;
    return {0, gapAbove(index) + lines * (symbolWidth() + 2) + space(3)};
}

} // namespace paddock::ui
