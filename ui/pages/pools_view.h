#pragma once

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
    void present(const QJsonArray& pools);
    void showSelected();
    void callOnSelected(const QString& method, QJsonObject params = {});
    void askToCreate();

    Api& m_api;
    State& m_state;
    Launcher& m_launcher;
    RowsModel* m_model;
    Table* m_table;
    Notice* m_error;
    Placeholder* m_placeholder;
    QStackedWidget* m_stack;
    QList<QPushButton*> m_actions; ///< Those that need a pool.
};

} // namespace paddock::ui
