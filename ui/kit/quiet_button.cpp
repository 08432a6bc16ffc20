#include "ui/kit/quiet_button.h"

#include "ui/kit/painting.h"

#include <QPainter>

namespace paddock::ui {

QuietButton::QuietButton(const QString& text) : QPushButton(text)
{
    setFocusPolicy(Qt::TabFocus);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    setCursor(Qt::PointingHandCursor);
}

QSize QuietButton::sizeHint() const
{
    return {fontMetrics().horizontalAdvance(text()) + symbolWidth(), symbolWidth() + 2};
}

QSize QuietButton::minimumSizeHint() const
{
    return {symbolWidth(), sizeHint().height()};
}

void QuietButton::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    const auto ink = underMouse() || hasFocus() ? theme::Color::Text : theme::Color::Muted;
    const int lead = isCheckable() ? symbolWidth() - 2 : 0;
    if (isCheckable())
        drawSymbol(painter, {0, 0, lead / 2 + 1, height()}, isChecked() ? Symbol::Down : Symbol::Right,
                   theme::color(ink));
    drawText(painter, rect().adjusted(lead, 0, 0, 0), text(), theme::Font::Body, ink);
    if (hasFocus())
        painter.fillRect(0, height() - 1, width(), 1, theme::color(theme::Color::Accent));
}

} // namespace paddock::ui
