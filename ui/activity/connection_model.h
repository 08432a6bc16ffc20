#pragma once

#include "core/api/types/network_events.h"
#include "core/api/types/usage.h"
#include "ui/activity/connection_totals.h"

#include <QAbstractItemModel>
#include <deque>

namespace paddock::ui {

/// One row for each host and port that a sandbox has contacted, the newest first. Beneath it are its
/// programs, if there are several, and its latest HTTP requests, with repeats counted.
class ConnectionModel : public QAbstractItemModel {
    Q_OBJECT
public:
    enum Section { Host, Program, Verdict, DecidedBy, Count, Sent, Received, SectionCount };
    /// Of any row: its HOST:PORT as a rule, and whether that has led to a private address.
    static constexpr int targetRole = Cell::role + 1;
    static constexpr int privateRole = Cell::role + 2;
    static constexpr int keptHosts = 1000;
    /// For each host. Further programs share one more row.
    static constexpr qsizetype keptPrograms = 8;
    static constexpr qsizetype keptRequests = 30;

    using QAbstractItemModel::QAbstractItemModel;

    void add(const std::vector<api::Event>& events);
    /// Takes the bytes so far of open connections.
    void setTraffic(const std::vector<api::Traffic>& connections);
    void clear();
    qint64 dropped() const { return m_dropped; }
    bool hasOpenConnections() const { return !m_open.isEmpty(); }

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& index) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct Row {
        ConnectionTotals total;
        QList<ConnectionTotals> programs;
        QList<ConnectionTotals> requests; ///< The latest first.
        bool isPrivate = false;
        int published = 0; ///< How many of its children views know about.

        qsizetype programRows() const { return programs.size() > 1 ? programs.size() : 0; }
    };
    /// A connection that is held or open, and what has been counted of it.
    struct Open {
        qint64 ordinal = 0;
        qsizetype program = 0;
        bool held = false;
        qint64 sent = 0;
        qint64 received = 0;
    };

    qint64 ordinalFor(const std::string& hostName, int port);
    Row& touch(qint64 ordinal);
    /// Calls `change` on the tallies that a connection counts in, unless its host has been dropped.
    void update(const Open& open, const std::function<void(ConnectionTotals&)>& change);
    void connected(const api::ConnectEvent& event);
    void disconnected(const api::DisconnectEvent& event);
    void requested(const api::HttpEvent& event);
    void countBytes(Open& open, const api::Traffic& totals);
    void forgetOpen();
    void publish();

    QModelIndex hostIndex(qint64 ordinal) const;
    qint64 ordinalAt(const QModelIndex& index) const;

    std::deque<Row> m_rows;           ///< Oldest first.
    QHash<QString, qint64> m_ordinal; ///< A row's position, counting the dropped ones.
    QHash<quint64, Open> m_open;      ///< By the connection's number. The gate limits how many there are.
    QSet<qint64> m_touched;
    qint64 m_dropped = 0;
    int m_published = 0;
};

} // namespace paddock::ui
