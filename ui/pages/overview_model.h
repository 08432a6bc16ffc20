#pragma once

#include "ui/kit/table.h"

#include <QAbstractTableModel>
#include <QJsonArray>
#include <QJsonObject>

namespace paddock::ui {

/// One row for each sandbox, with what it uses.
class OverviewModel : public QAbstractTableModel {
    Q_OBJECT
public:
    enum Section { Name, Project, Condition, Cpu, Memory, Traffic, Changes, SectionCount };
    /// The sandbox's name, as the API has it.
    static constexpr int nameRole = Cell::role + 1;
    static constexpr int sortRole = Cell::role + 2;

    struct Usage {
        double cpus = 0;
        qint64 memory = 0;
        qint64 sent = 0;
        qint64 received = 0;
        double bytesPerSecond = 0;
    };

    using QAbstractTableModel::QAbstractTableModel;

    void setSandboxes(const QList<QJsonObject>& sandboxes, const QList<QJsonObject>& requests);
    /// Takes the result of usage.list, and returns its sum.
    Usage setUsage(const QJsonArray& list, qint64 elapsedMs);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void announce();
    Cell cellOf(const QJsonObject& sandbox, int column) const;
    QVariant sortKeyOf(const QJsonObject& sandbox, int column) const;
    QString toolTipOf(const QJsonObject& sandbox, int column) const;

    QList<QJsonObject> m_sandboxes;
    QList<QJsonObject> m_requests;
    QHash<QString, Usage> m_usage;
};

/// Whether a request of the sandbox, or its agent, waits for the user.
bool waitsForUser(const QJsonObject& sandbox);

} // namespace paddock::ui
