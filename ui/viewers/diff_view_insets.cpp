// How DiffView holds widgets between its lines.
#include "ui/kit/theme.h"
#include "ui/viewers/diff_view.h"

#include <QScrollBar>
#include <algorithm>
#include <iterator>

namespace paddock::ui {
namespace {

constexpr QMargins insetMargins(theme::space(12), theme::space(1), theme::space(4), theme::space(1));

} // namespace

void DiffView::addInsetSource(InsetSource source)
{
    m_insetSources.push_back(std::move(source));
}

void DiffView::refreshInsets()
{
    takeInsets();
    if (measureInsets() != m_options.insets)
        layOut();
    placeInsets();
}

void DiffView::takeInsets()
{
    const auto before = std::exchange(m_insets, {});
    for (const auto& source : m_insetSources)
        std::ranges::move(source(*m_document), std::back_inserter(m_insets));
    std::ranges::stable_sort(m_insets, {}, &Inset::line);
    for (const auto& [line, widget] : before) {
        if (!widget || std::ranges::find(m_insets, widget, &Inset::widget) != m_insets.end())
            continue;
        if (widget->isAncestorOf(window()->focusWidget()))
            setFocus();
        widget->hide();
    }
    for (const auto& [line, widget] : m_insets) {
        if (widget->parentWidget() != viewport())
            widget->setParent(viewport());
        widget->show();
    }
}

std::vector<DiffInset> DiffView::measureInsets() const
{
    const int width = viewport()->rect().marginsRemoved(insetMargins).width();
    std::vector<DiffInset> measured;
    for (const auto& [line, widget] : m_insets) {
        if (!widget)
            measured.push_back({line});
        else
            measured.push_back(
                {line,
                 widget->hasHeightForWidth() ? widget->heightForWidth(width) : widget->sizeHint().height(),
                 widget->accessibleName()});
    }
    return measured;
}

void DiffView::placeInsets()
{
    const int covered = pinnedRow() < 0 ? 0 : m_layout.headingHeight;
    for (int row = 0; !m_insets.empty() && row < std::ssize(m_layout.rows); ++row) {
        const int index = m_layout.rows[row].inset;
        QWidget* widget = index < 0 ? nullptr : m_insets[index].widget.data();
        if (!widget)
            continue;
        const QRect area = rowRect(row).marginsRemoved(insetMargins);
        widget->setGeometry(area);
        // It passes beneath the pinned heading. An empty mask would be none.
        if (covered > 0 && area.top() < covered)
            widget->setMask(QRect(0, covered - area.top(), area.width(), area.height()));
        else
            widget->clearMask();
    }
}

void DiffView::showInset(const QWidget& widget)
{
    const int above = widget.y() - m_layout.headingHeight - 2 * m_layout.lineHeight;
    const int below = widget.geometry().bottom() + theme::space(2) - viewport()->height();
    verticalScrollBar()->setValue(verticalScrollBar()->value() + std::min(above, std::max(below, 0)));
}

} // namespace paddock::ui
