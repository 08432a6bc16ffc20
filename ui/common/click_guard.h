#pragma once

#include <QApplication>
#include <QTimer>
#include <QWidget>

namespace paddock::ui {

/// For a button that has just taken another's place, and must not get the second half of a double click.
inline void ignoreMouseForAMoment(QWidget* button)
{
    button->setAttribute(Qt::WA_TransparentForMouseEvents);
    QTimer::singleShot(QApplication::doubleClickInterval(), button,
                       [button] { button->setAttribute(Qt::WA_TransparentForMouseEvents, false); });
}

} // namespace paddock::ui
