#include "ui/kit/scroll_column.h"

#include "ui/kit/theme.h"

#include <QBoxLayout>
#include <QEvent>

namespace paddock::ui {

ScrollColumn::ScrollColumn(QWidget* parent) : QScrollArea(parent), m_rows(new QVBoxLayout)
{
    auto* content = new QWidget;
    auto* layout = new QVBoxLayout(content);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(m_rows);
    layout->addStretch(1);
    m_rows->setSpacing(theme::space(2));

    setWidget(content);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::TabFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setAutoFillBackground(false);
    content->setAutoFillBackground(false);
}

int ScrollColumn::heightForWidth(int width) const
{
    const int wanted =
        widget()->hasHeightForWidth() ? widget()->heightForWidth(width) : widget()->sizeHint().height();
    return std::min(wanted, 22 * fontMetrics().height());
}

bool ScrollColumn::eventFilter(QObject* watched, QEvent* event)
{
    if (watched == widget() && event->type() == QEvent::LayoutRequest)
        updateGeometry();
    return QScrollArea::eventFilter(watched, event);
}

} // namespace paddock::ui
