#pragma once

#include "ui/kit/cell_rows.h"

class QComboBox;

namespace paddock::ui {

class Dialog;

/// Chooses how long a grant stands. Its data is the API's `scope`.
QComboBox* makeScopeBox();
/// For a dialog whose changes apply one by one, so that there is nothing to cancel. Call it before adding
/// buttons.
void renameCancel(Dialog& dialog, const QString& text);

} // namespace paddock::ui
