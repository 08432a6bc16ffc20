#pragma once

#include "ui/kit/table.h"

#include <QStandardItemModel>

namespace paddock::ui {

/// Rows of cells for a Table. Replacing them keeps the current row.
class CellRows : public QStandardItemModel {
public:
    CellRows(const QList<Column>& columns, QObject* parent);

    void setRows(const QList<QList<Cell>>& rows);
    void add(const QList<Cell>& cells);

private:
    void write(int row, const QList<Cell>& cells);
};

} // namespace paddock::ui
