#pragma once

#include <QKeySequence>

class QAbstractButton;

namespace paddock::ui {

/// Makes the keys press the button while it is visible and enabled, and names them in its tooltip, the
/// command palette and the list of shortcuts. `title` is for that list, if the button's text will not do.
/// The terminal passes on only Ctrl+Shift+letter and a few others: see isWindowKey().
void bindKeys(QAbstractButton* button, const QKeySequence& keys, const QString& title = {});

} // namespace paddock::ui
