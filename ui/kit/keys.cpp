#include "ui/kit/keys.h"

#include <QAbstractButton>
#include <QAction>

namespace paddock::ui {

void bindKeys(QAbstractButton* button, const QKeySequence& keys, const QString& title)
{
    // Not the button's own shortcut, which is lost whenever its text changes.
    auto* action = button->addAction(title.isEmpty() ? button->text() : title, keys);
    action->setAutoRepeat(false);
    QObject::connect(action, &QAction::triggered, button, &QAbstractButton::click);
    button->setToolTip(action->text() + " (" + keys.toString(QKeySequence::NativeText) + ')');
}

} // namespace paddock::ui
