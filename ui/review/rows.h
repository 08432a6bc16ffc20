#pragma once

#include "ui/kit/table.h"

#include <QStandardItemModel>

namespace paddock::ui {

/// Rows for a Table, each known by a key.
class KeyedRows : public QStandardItemModel {
public:
    struct Row {
        QString key;
        QList<Cell> cells;
    };
    KeyedRows(const QList<Column>& columns, QObject* parent);

    /// Replaces the rows, and makes the one with the key `current` the table's current one, if there is one.
    void show(const QList<Row>& rows, Table& table, const QString& current);
    /// Empty for an invalid index.
    QString keyAt(const QModelIndex& index) const { return m_keys.value(index.row()); }
    /// While true, changes of the current row are not the user's.
    bool isFilling() const { return m_filling; }

private:
    QStringList m_keys;
    bool m_filling = false;
};

} // namespace paddock::ui
