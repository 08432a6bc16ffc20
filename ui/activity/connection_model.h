#pragma once

#include "ui/common/table.h"

#include <QAbstractTableModel>
#include <QJsonObject>
#include <deque>

namespace paddock::ui {

/// One row for each host and port that a sandbox has contacted, the newest first.
class ConnectionModel : public QAbstractTableModel {
    Q_OBJECT
public:
    enum Section { Host, Program, Verdict, DecidedBy, Count, Sent, Received, SectionCount };
    static constexpr int keptHosts = 1000;

    using QAbstractTableModel::QAbstractTableModel;

    void add(const QList<QJsonObject>& events);
    void clear();
    qint64 dropped() const { return m_dropped; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct Row {
        QString target;
        QStringList programs;
        QString rule;
        QString error;
        QSet<qint64> held;
        qint64 count = 0;
        qint64 allowed = 0;
        qint64 denied = 0;
        qint64 sent = 0;
        qint64 received = 0;
    };

    Row& rowFor(const QJsonObject& event);
    void connected(const QJsonObject& event);
    void disconnected(const QJsonObject& event);
    Cell verdictOf(const Row& row) const;
    Cell cellOf(const Row& row, int column) const;

    std::deque<Row> m_rows;           ///< Oldest first.
    QHash<QString, qint64> m_ordinal; ///< A row's position, counting the dropped ones.
    qint64 m_dropped = 0;
    int m_published = 0;
};

} // namespace paddock::ui
