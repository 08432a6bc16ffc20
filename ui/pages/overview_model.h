#pragma once

#include "core/api/types/usage.h"
#include "ui/client/state.h"
#include "ui/kit/table.h"

#include <QAbstractTableModel>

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

    OverviewModel(const State& state, QObject* parent) : QAbstractTableModel(parent), m_state(state) {}

    /// Catches up with the state.
    void update();
    /// All but those that wait in a pool, in the order of the rows.
    const QList<api::Sandbox>& sandboxes() const { return m_sandboxes; }
    /// Whether a request of the sandbox, or its agent, waits for the user.
    bool waitsForUser(const api::Sandbox& sandbox) const;
    /// Takes the result of usage.list, and returns its sum.
    Usage setUsage(const std::vector<api::Usage>& list, qint64 elapsedMs);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void announce();
    /// What needs the user most comes first.
    int urgencyOf(const api::Sandbox& sandbox) const;
    Cell cellOf(const api::Sandbox& sandbox, int column) const;
    QVariant sortKeyOf(const api::Sandbox& sandbox, int column) const;
    QString toolTipOf(const api::Sandbox& sandbox, int column) const;

    const State& m_state;
    QList<api::Sandbox> m_sandboxes;
    QHash<QString, Usage> m_usage;
};

} // namespace paddock::ui
