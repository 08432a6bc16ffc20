#include "ui/requests/guarded_button.h"

#include <QMouseEvent>

namespace paddock::ui {

GuardedButton::GuardedButton(const QString& text, QWidget* parent) : QPushButton(text, parent)
{
    setFocusPolicy(Qt::TabFocus);
}

void GuardedButton::showEvent(QShowEvent* event)
{
    // It moves on the screen whenever anything that holds it moves.
    for (QWidget* widget = this; !widget->isWindow(); widget = widget->parentWidget())
        widget->installEventFilter(this);
    guard();
    QPushButton::showEvent(event);
}

bool GuardedButton::eventFilter(QObject*, QEvent* event)
{
    if (event->type() == QEvent::Move)
        guard();
    return false;
}

void GuardedButton::mousePressEvent(QMouseEvent* event)
{
    if (takesClicks())
        QPushButton::mousePressEvent(event);
}

} // namespace paddock::ui
