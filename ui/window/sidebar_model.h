#pragma once

#include "ui/client/place.h"
#include "ui/client/state.h"
#include "ui/client/status.h"

#include <QAbstractListModel>
#include <QSet>

namespace paddock::ui {

/// Each project, followed by its sandboxes. The attempts at one task share a row, which opens to them.
class SidebarModel : public QAbstractListModel {
    Q_OBJECT
public:
    struct Row {
        Place place;
        QString title;
        QString who;      ///< Begins the second line, and gives way when that is too long.
        QList<Span> news; ///< The rest of that line.
        QString toolTip;
        Status status;
        qint64 waiting = 0;
        bool isAttempt = false;
        bool isOpen = false;

        bool holdsAttempts() const { return place.kind == Place::Kind::Overview; }
    };

    explicit SidebarModel(const State& state, QObject* parent = nullptr);

    const Row& at(const QModelIndex& index) const { return m_rows[index.row()]; }
    QModelIndex indexOf(const Place& place) const;
    /// Opens the row of attempts that is this place, or holds it.
    void reveal(const Place& place);
    void toggle(const QModelIndex& index);
    /// Whether rows are coming and going, which moves a view's selection without the user's doing.
    bool isUpdating() const { return m_updating; }

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

signals:
    void updated();

private:
    Row rowFor(const api::Sandbox& sandbox) const;
    QList<Row> rowsForAttempts(const std::vector<api::Sandbox>& attempts) const;
    QList<Row> wantedRows() const;
    void update();

    const State& m_state;
    QList<Row> m_rows;
    QSet<QString> m_open; ///< By `attempt_of`.
    bool m_updating = false;
};

} // namespace paddock::ui
