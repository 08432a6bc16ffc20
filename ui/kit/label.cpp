#include "ui/kit/label.h"

#include "ui/kit/wording.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace paddock::ui {

Label::Label(const QString& text, theme::Font font, theme::Color ink, QWidget* parent)
    : QLabel(parent), m_ink(ink)
{
    setTextFormat(Qt::PlainText);
    setText(text);
    setFont(theme::font(font));
    setInk(ink);
    theme::onChange(this, [this] { setInk(m_ink); });
}

void Label::setInk(theme::Color ink)
{
    m_ink = ink;
    QPalette colours;
    colours.setColor(QPalette::WindowText, theme::color(ink));
    colours.setColor(QPalette::Text, theme::color(ink));
    setPalette(colours);
}

void Label::setElide(Qt::TextElideMode mode)
{
    m_elide = mode;
    updateGeometry();
}

QSize Label::minimumSizeHint() const
{
    const auto size = QLabel::minimumSizeHint();
    return m_elide == Qt::ElideNone ? size : QSize(std::min(size.width(), theme::space(6)), size.height());
}

bool Label::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip || m_elide == Qt::ElideNone || sizeHint().width() <= width() ||
        !toolTip().isEmpty())
        return QLabel::event(event);
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainToolTip(text()), this);
    return true;
}

void Label::paintEvent(QPaintEvent* event)
{
    if (m_elide == Qt::ElideNone || sizeHint().width() <= width())
        return QLabel::paintEvent(event);
    QPainter painter(this);
    painter.setPen(theme::color(m_ink));
    painter.drawText(contentsRect(), static_cast<int>(alignment()) | Qt::TextSingleLine,
                     fontMetrics().elidedText(text(), m_elide, contentsRect().width()));
}

} // namespace paddock::ui
