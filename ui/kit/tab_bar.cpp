#include "ui/kit/tab_bar.h"

#include "ui/kit/painting.h"

#include <QPainter>

namespace paddock::ui {
namespace {

constexpr int tabPadding = theme::space(3);

/// As wide as when it is current and bold, so that tabs do not shift.
int titleWidth(const QString& title)
{
    return QFontMetrics(theme::font(theme::Font::Strong)).horizontalAdvance(title) + 1;
}

} // namespace

TabBar::TabBar(QWidget* parent) : QTabBar(parent)
{
    // By default the bar would take the name of its current tab.
    setAccessibleName(tr("Views"));
    setDrawBase(false);
    setExpanding(false);
    setUsesScrollButtons(false);
}

void TabBar::setCount(int tab, qint64 count, const QString& spoken)
{
    const auto text = count > 0 ? QLocale().toString(count) : QString();
    if (tabData(tab).toString() == text)
        return;
    setTabData(tab, text);
    setAccessibleTabName(tab, count > 0 ? tabText(tab) + ", " + spoken : tabText(tab));
    setTabText(tab, tabText(tab)); // Lays the tabs out again.
}

QSize TabBar::tabSizeHint(int tab) const
{
    const auto count = tabData(tab).toString();
    const int badge = count.isEmpty() ? 0 : theme::space(1) + badgeSize(count).width();
    return {titleWidth(tabText(tab)) + badge + 2 * tabPadding, fontMetrics().height() + theme::space(4)};
}

QSize TabBar::minimumTabSizeHint(int tab) const
{
    return tabSizeHint(tab) - QSize(tabPadding, 0);
}

void TabBar::paintEvent(QPaintEvent*)
{
    using theme::Color;
    QPainter painter(this);
    for (int tab = 0; tab < count(); ++tab) {
        const bool current = tab == currentIndex();
        const int squeezed = std::clamp(tabSizeHint(tab).width() - tabRect(tab).width(), 0, tabPadding);
        const auto area = tabRect(tab).adjusted(tabPadding, 0, squeezed - tabPadding, -2);
        drawText(painter, area, tabText(tab), current ? theme::Font::Strong : theme::Font::Body,
                 current ? Color::Text : Color::Muted);
        if (const auto number = tabData(tab).toString(); !number.isEmpty()) {
            QRect badge({}, badgeSize(number));
            badge.moveCenter(area.center());
            badge.moveRight(area.right());
            drawBadge(painter, badge, number, Color::Muted, Color::Selection);
        }
        if (current)
            painter.fillRect(area.left(), area.bottom() + 1, area.width(), 2, theme::color(Color::Accent));
        if (current && hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange))
            drawBox(painter, area.adjusted(-6, 2, 6, -2), Qt::transparent, theme::color(Color::Accent));
    }
}

} // namespace paddock::ui
