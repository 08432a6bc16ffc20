#include "ui/review/rows.h"

#include <QScopedValueRollback>

namespace paddock::ui {

KeyedRows::KeyedRows(const QList<Column>& columns, QObject* parent)
    : QStandardItemModel(0, static_cast<int>(columns.size()), parent)
{
    for (int column = 0; column < columns.size(); ++column)
        for (const int role : {int{Qt::DisplayRole}, int{Qt::TextAlignmentRole}, Column::widthRole})
            setHeaderData(column, Qt::Horizontal, columns[column].data(role), role);
}

void KeyedRows::show(const QList<Row>& rows, Table& table, const QString& current)
{
    const QScopedValueRollback filling(m_filling, true);
    // Rows are written over, so that the table keeps its place.
    setRowCount(static_cast<int>(rows.size()));
    m_keys.clear();
    for (int row = 0; row < rows.size(); ++row) {
        m_keys << rows[row].key;
        for (int column = 0; column < rows[row].cells.size(); ++column) {
            auto* item = new QStandardItem;
            for (const int role : {int{Qt::DisplayRole}, int{Qt::ToolTipRole}, Cell::role})
                item->setData(rows[row].cells[column].data(role), role);
            setItem(row, column, item);
        }
    }
    if (const auto wanted = index(static_cast<int>(m_keys.indexOf(current)), 0);
        wanted != table.currentIndex())
        table.setCurrentIndex(wanted);
}

} // namespace paddock::ui
