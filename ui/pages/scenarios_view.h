#pragma once

#include "core/api/types/evaluations.h"
#include "ui/client/api.h"

#include <QWidget>

class QComboBox;
class QHBoxLayout;
class QPushButton;
class QStackedWidget;
class QTimer;

namespace paddock::ui {

class Launcher;
class Notice;
class Paragraph;
class Placeholder;
class RowsModel;
class RunChart;
class State;
class Table;

/// The kept results of one scenario at a time, as charts and as a list.
class ScenariosView : public QWidget {
    Q_OBJECT
public:
    ScenariosView(Api& api, const State& state, Launcher& launcher, QWidget* parent = nullptr);

signals:
    void sandboxWanted(const QString& name);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void layOut();
    void load();
    void listScenarios();
    void showScenario();
    void plot(const std::vector<api::EvalRun>& runs);
    /// One of no evaluation if there is none.
    api::EvalRun selected() const;
    void showSelected();
    void openRun(const api::EvalRun& run);
    void askToRun();
    void askToRemove();

    Api& m_api;
    const State& m_state;
    Launcher& m_launcher;
    std::vector<api::EvalRun> m_runs;
    QComboBox* m_scenario;
    QPushButton* m_run;
    QPushButton* m_cancel;
    QPushButton* m_remove;
    QPushButton* m_open;
    QHBoxLayout* m_legend;
    RunChart* m_passRate;
    RunChart* m_time;
    RunChart* m_denials;
    RowsModel* m_model;
    Table* m_table;
    Paragraph* m_details;
    Notice* m_error;
    Placeholder* m_placeholder;
    QStackedWidget* m_stack;
    QTimer* m_reload;
};

} // namespace paddock::ui
