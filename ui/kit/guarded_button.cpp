#include "ui/kit/guarded_button.h"

#include "ui/kit/click_guard.h"

#include <QEvent>

namespace paddock::ui {

GuardedButton::GuardedButton(const QString& text, QWidget* parent) : QPushButton(text, parent) {}

void GuardedButton::showEvent(QShowEvent* event)
{
    // It moves on the screen whenever anything that holds it moves.
    for (QWidget* widget = this; !widget->isWindow(); widget = widget->parentWidget())
        widget->installEventFilter(this);
    ignoreClicksForAMoment(*this);
    QPushButton::showEvent(event);
}

bool GuardedButton::eventFilter(QObject*, QEvent* event)
{
    if (event->type() == QEvent::Move)
        ignoreClicksForAMoment(*this);
    return false;
}

} // namespace paddock::ui
