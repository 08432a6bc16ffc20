#pragma once

#include "ui/client/place.h"
#include "ui/client/state.h"
#include "ui/client/status.h"

#include <QAbstractListModel>

namespace paddock::ui {

/// Each project, followed by its sandboxes.
class SidebarModel : public QAbstractListModel {
    Q_OBJECT
public:
    struct Row {
        Place place;
        QString title;
        QString subtitle;
        QString toolTip;
        Status status;
        qint64 waiting = 0;
        qint64 changes = 0; ///< Only while it runs; afterwards the subtitle says so.
    };

    explicit SidebarModel(const State& state, QObject* parent = nullptr);

    const Row& at(const QModelIndex& index) const { return m_rows[index.row()]; }
    QModelIndex indexOf(const Place& place) const;
    /// Whether rows are coming and going, which moves a view's selection without the user's doing.
    bool isUpdating() const { return m_updating; }

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

signals:
    void updated();

private:
    QList<Row> wantedRows() const;
    void update();

    const State& m_state;
    QList<Row> m_rows;
    bool m_updating = false;
};

} // namespace paddock::ui
