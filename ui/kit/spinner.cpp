#include "ui/kit/spinner.h"

#include "ui/kit/icons.h"
#include "ui/kit/painting.h"

#include <QEvent>
#include <QPainter>

namespace paddock::ui {

Spinner::Spinner(QWidget* parent) : QWidget(parent)
{
    setFixedSize(symbolWidth() + 2, symbolWidth() + 2);
    hide();
}

bool Spinner::event(QEvent* event)
{
    if (event->type() == QEvent::Show) {
        m_timer.start(80, this);
    } else if (event->type() == QEvent::Hide) {
        m_timer.stop();
    } else if (event->type() == QEvent::Timer) {
        m_degrees = (m_degrees + 30) % 360;
        update();
    }
    return QWidget::event(event);
}

void Spinner::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    drawIcon(painter, rect(), "busy", theme::color(theme::Color::Muted), m_degrees);
}

} // namespace paddock::ui
