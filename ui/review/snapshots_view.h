#pragma once

#include "ui/review/rows.h"
#include "ui/review/snapshot_dialogs.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QPushButton;

namespace paddock::ui {

class ComparisonPane;
class Notice;
class State;

/// The Snapshots tab: a sandbox's timeline and its project's other sandboxes, beside the difference between
/// any two of them. It asks the daemon for nothing while it is hidden.
class SnapshotsView : public QWidget {
    Q_OBJECT
public:
    SnapshotsView(Api& api, const State& state, Launcher& launcher, QWidget* parent = nullptr);

    void setSandbox(const api::Sandbox& sandbox);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void layOut();
    void connectActions();
    void reload();
    QList<KeyedRows::Row> points() const;
    void showPoints();
    /// Makes a row of the timeline the current one, and compares it with now.
    void choose(const QString& point);
    void compare();
    QString titleOf(const QString& point) const;

    Api& m_api;
    const State& m_state;
    SnapshotDialogs m_dialogs;
    api::Sandbox m_sandbox;
    std::vector<api::Snapshot> m_snapshots;
    QString m_revisions; ///< Of all the project's sandboxes, at the last reload.
    std::unique_ptr<QObject> m_loading;
    // Points, as the API has them.
    QString m_chosen = "now";
    QString m_earlier = "start";
    QString m_later = "now";

    KeyedRows* m_rows;
    Table* m_timeline;
    Notice* m_notice;
    QPushButton* m_take;
    QPushButton* m_restore;
    QPushButton* m_fork;
    QPushButton* m_delete;
    QComboBox* m_from;
    QComboBox* m_to;
    QCheckBox* m_sideBySide;
    ComparisonPane* m_comparison;
};

} // namespace paddock::ui
