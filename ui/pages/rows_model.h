#pragma once

#include "ui/kit/table.h"

#include <QAbstractTableModel>
#include <string>

namespace paddock::ui {

/// A short table whose rows are already turned into cells.
class RowsModel : public QAbstractTableModel {
    Q_OBJECT
public:
    struct Row {
        std::string key;
        QList<Cell> cells;
    };
    RowsModel(QList<Column> columns, QObject* parent)
        : QAbstractTableModel(parent), m_columns(std::move(columns))
    {}

    /// A row whose key stays keeps its selection.
    void setRows(QList<Row> rows);
    /// The key of the view's selected row, or an empty one.
    std::string selectedIn(const QAbstractItemView& view) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QList<Column> m_columns;
    QList<Row> m_rows;
};

} // namespace paddock::ui
