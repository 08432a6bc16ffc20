#include "ui/pages/rows_model.h"

#include <set>

namespace paddock::ui {

void RowsModel::setRows(QList<Row> rows)
{
    std::set<std::string> wanted;
    for (const Row& row : rows)
        wanted.insert(row.key);
    // Rows that are gone, or have moved up, are taken out; what is then missing is put in.
    for (int at = 0; at < std::max(rows.size(), m_rows.size()); ++at) {
        while (at < m_rows.size() && (at >= rows.size() || !wanted.contains(m_rows[at].key))) {
            beginRemoveRows({}, at, at);
            m_rows.remove(at);
            endRemoveRows();
        }
        if (at >= rows.size())
            break;
        wanted.erase(rows[at].key);
        if (at < m_rows.size() && m_rows[at].key == rows[at].key)
            continue;
        beginInsertRows({}, at, at);
        m_rows.insert(at, rows[at]);
        endInsertRows();
    }
    m_rows = std::move(rows);
    if (!m_rows.isEmpty())
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

std::string RowsModel::selectedIn(const QAbstractItemView& view) const
{
    const auto selected = view.selectionModel()->selectedRows();
    return selected.isEmpty() ? std::string() : m_rows.value(selected.first().row()).key;
}

int RowsModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int RowsModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_columns.size());
}

QVariant RowsModel::data(const QModelIndex& index, int role) const
{
    return index.isValid() ? m_rows[index.row()].cells[index.column()].data(role) : QVariant();
}

QVariant RowsModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    const bool exists = orientation == Qt::Horizontal && section >= 0 && section < m_columns.size();
    return exists ? m_columns[section].data(role) : QVariant();
}

} // namespace paddock::ui
