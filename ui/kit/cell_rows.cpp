#include "ui/kit/cell_rows.h"

namespace paddock::ui {

CellRows::CellRows(const QList<Column>& columns, QObject* parent)
    : QStandardItemModel(0, static_cast<int>(columns.size()), parent)
{
    for (int column = 0; column < columns.size(); ++column)
        for (const int role : {int{Qt::DisplayRole}, int{Qt::TextAlignmentRole}, Column::widthRole})
            QStandardItemModel::setHeaderData(column, Qt::Horizontal, columns[column].data(role), role);
}

void CellRows::setRows(const QList<QList<Cell>>& rows)
{
    setRowCount(static_cast<int>(rows.size()));
    for (int row = 0; row < rows.size(); ++row)
        write(row, rows[row]);
}

void CellRows::add(const QList<Cell>& cells)
{
    insertRow(rowCount());
    write(rowCount() - 1, cells);
}

void CellRows::write(int row, const QList<Cell>& cells)
{
    for (int column = 0; column < cells.size(); ++column)
        for (const int role : {int{Qt::DisplayRole}, int{Qt::ToolTipRole}, Cell::role})
            setData(index(row, column), cells[column].data(role), role);
}

} // namespace paddock::ui
