#pragma once

#include "ui/common/table.h"

#include <QStandardItemModel>

namespace paddock::ui {

/// The model of a Table whose rows are written once.
class CellRows : public QStandardItemModel {
public:
    CellRows(const QList<Column>& columns, QObject* parent);

    void add(const QList<Cell>& cells);
};

} // namespace paddock::ui
