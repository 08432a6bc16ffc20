#pragma once

#include "ui/client/state.h"
#include "ui/client/status.h"

#include <QAbstractTableModel>

namespace paddock::ui {

/// One row for each task. Sandboxes that wait in a pool have none, nor have rival attempts.
class OverviewModel : public QAbstractTableModel {
    Q_OBJECT
public:
    enum Section { Task, Condition, Changes, Destination, Project, SectionCount };
    /// The sandbox's name, as the API has it.
    static constexpr int nameRole = Qt::UserRole + 1;
    static constexpr int sortRole = Qt::UserRole + 2;
    /// All the words by which a row is found.
    static constexpr int filterRole = Qt::UserRole + 3;
    /// An OverviewModel::Look.
    static constexpr int lookRole = Qt::UserRole + 4;

    /// What a cell shows.
    struct Look {
        QList<Span> first;
        QList<Span> second;
        std::optional<Status> status; ///< Stands before `first`.
    };

    OverviewModel(const State& state, QObject* parent) : QAbstractTableModel(parent), m_state(state) {}

    /// Catches up with the state.
    void update();

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    Status statusOf(const api::Sandbox& sandbox) const;
    QString lastWordsOf(const api::Sandbox& sandbox) const;
    Look lookOf(const api::Sandbox& sandbox, int column) const;
    QString textOf(const api::Sandbox& sandbox, int column) const;
    QVariant sortKeyOf(const api::Sandbox& sandbox, int column) const;

    const State& m_state;
    QList<api::Sandbox> m_sandboxes;
};

} // namespace paddock::ui
