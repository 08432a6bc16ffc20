#pragma once

class QWidget;

namespace paddock::ui {

/// For a button that has just appeared, moved or changed its meaning: a click that was already on its way
/// was meant for something else. The keyboard and assistive tools always work. From then on, no click
/// gives it the focus.
void ignoreClicksForAMoment(QWidget& button);
bool takesClicks(const QWidget& button);

} // namespace paddock::ui
