#pragma once

#include "core/api/types/pools.h"
#include "ui/client/api.h"

#include <QWidget>

class QPushButton;
class QStackedWidget;

namespace paddock::ui {

class Launcher;
class Notice;
class Placeholder;
class RowsModel;
class State;
class Table;

/// The pools of ready sandboxes.
class PoolsView : public QWidget {
    Q_OBJECT
public:
    PoolsView(Api& api, State& state, Launcher& launcher, QWidget* parent = nullptr);

signals:
    void sandboxWanted(const QString& name);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void load();
    void present(const std::vector<api::Pool>& pools);
    /// One with no name if there is none.
    api::Pool selected() const;
    void showSelected();
    /// Makes a call, and shows its error.
    void change(const auto& params);
    void takeOne();
    void askToCreate();

    Api& m_api;
    State& m_state;
    Launcher& m_launcher;
    std::vector<api::Pool> m_pools;
    RowsModel* m_model;
    Table* m_table;
    Notice* m_error;
    Placeholder* m_placeholder;
    QStackedWidget* m_stack;
    QList<QPushButton*> m_actions; ///< Those that need a pool.
};

} // namespace paddock::ui
