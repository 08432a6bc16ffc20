#pragma once

#include "ui/common/table.h"

#include <QStandardItemModel>

class QComboBox;

namespace paddock::ui {

class Dialog;

/// Rows of cells for a Table. Replacing them keeps the current row.
class CellRows : public QStandardItemModel {
public:
    CellRows(const QList<Column>& columns, QObject* parent);
    void setRows(const QList<QList<Cell>>& rows);
};

/// Chooses how long a grant stands. Its data is the API's `scope`.
QComboBox* makeScopeBox();
/// For a dialog whose changes apply one by one, so that there is nothing to cancel. Call it before adding
/// buttons.
void renameCancel(Dialog& dialog, const QString& text);

} // namespace paddock::ui
