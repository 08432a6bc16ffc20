#pragma once

#include "core/api/types/requests.h"
#include "ui/kit/cell_rows.h"

class QComboBox;

namespace paddock::ui {

class Dialog;

/// Chooses how long a grant stands. Its data is an api::Scope.
QComboBox* makeScopeBox();
api::Scope scopeIn(const QComboBox& box);
/// For a dialog whose changes apply one by one, so that there is nothing to cancel. Call it before adding
/// buttons.
void renameCancel(Dialog& dialog, const QString& text);

} // namespace paddock::ui
