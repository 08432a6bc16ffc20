#pragma once

#include "core/api/types/usage.h"

#include <QWidget>

class QLineEdit;
class QSortFilterProxyModel;

namespace paddock::ui {

class Api;
class Label;
class Notice;
class OverviewModel;
class Placeholder;
class Poll;
class State;
class Table;
class UsageTile;

/// All sandboxes at a glance. It calls the daemon only while it is shown and something runs, and then once
/// for them all.
class OverviewPage : public QWidget {
    Q_OBJECT
public:
    OverviewPage(Api& api, const State& state, QWidget* parent = nullptr);

signals:
    void sandboxWanted(const QString& name);
    void changesWanted(const QString& name);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void layOut();
    void refresh();
    void takeUsage(const std::vector<api::Usage>& list, qint64 elapsedMs);
    void open(const QModelIndex& index);

    const State& m_state;
    Poll* m_poll;
    OverviewModel* m_model;
    QSortFilterProxyModel* m_sorted;
    Table* m_table = nullptr;
    Label* m_summary;
    QLineEdit* m_filter;
    Notice* m_failure;
    UsageTile* m_cpu;
    UsageTile* m_memory;
    UsageTile* m_traffic;
    QWidget* m_content;
    Placeholder* m_nothing;
    bool m_shown = false; ///< Not while the window is minimised, either.
};

} // namespace paddock::ui
