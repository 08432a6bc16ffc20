#include "ui/changes/cell_rows.h"

namespace paddock::ui {

CellRows::CellRows(const QList<Column>& columns, QObject* parent)
    : QStandardItemModel(0, static_cast<int>(columns.size()), parent)
{
    for (int column = 0; column < columns.size(); ++column)
        for (const int role : {int{Qt::DisplayRole}, int{Qt::TextAlignmentRole}, Column::widthRole})
            QStandardItemModel::setHeaderData(column, Qt::Horizontal, columns[column].data(role), role);
}

void CellRows::add(const QList<Cell>& cells)
{
    QList<QStandardItem*> row;
    for (const Cell& cell : cells) {
        row << new QStandardItem(cell.text);
        row.last()->setData(cell.data(Cell::role), Cell::role);
    }
    appendRow(row);
}

} // namespace paddock::ui
