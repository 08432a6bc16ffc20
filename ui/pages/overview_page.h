#pragma once

#include "core/api/types/sandbox.h"

#include <QWidget>

class QLineEdit;
class QPushButton;
class QSortFilterProxyModel;

namespace paddock::ui {

class Api;
class AttemptsView;
class Label;
class Launcher;
class OverviewModel;
class Placeholder;
class ScrollColumn;
class State;
class TaskActions;
class TaskTable;

/// All tasks at a glance, and what happened to them while the user was away.
class OverviewPage : public QWidget {
    Q_OBJECT
public:
    OverviewPage(Api& api, const State& state, Launcher& launcher, QWidget* parent = nullptr);

    /// Scrolls to the attempts at a task.
    void reveal(const QString& attemptOf);

signals:
    void sandboxWanted(const QString& name);
    void changesWanted(const QString& name);
    void comparisonWanted(const QString& attemptOf);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void layOut(Api& api);
    void refresh();
    void offerActions();
    std::vector<api::Sandbox> chosen() const;
    void open(const QModelIndex& index);

    const State& m_state;
    OverviewModel* m_model;
    QSortFilterProxyModel* m_sorted;
    TaskTable* m_table = nullptr;
    TaskActions* m_actions;
    AttemptsView* m_attempts;
    Label* m_summary;
    QPushButton* m_resumeAll;
    Label* m_chosen;
    QPushButton* m_resume;
    QPushButton* m_stop;
    QPushButton* m_remove;
    QLineEdit* m_filter;
    ScrollColumn* m_content;
    Placeholder* m_nothing;
    bool m_shown = false; ///< Not while the window is minimised, either.
};

} // namespace paddock::ui
