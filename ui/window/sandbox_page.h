#pragma once

#include "core/api/types/sandbox.h"

#include <QWidget>

class QCheckBox;
class QSplitter;
class QStackedWidget;

namespace paddock::ui {

class ActivityView;
class Api;
class ChangesView;
class Launcher;
class PolicyView;
class PortsBar;
class SandboxHeader;
class State;
class TabBar;
class TerminalTabs;
class TurnsView;

/// One sandbox: its header and its tabs. On a wide window the terminal can stand beside any of the others.
class SandboxPage : public QWidget {
    Q_OBJECT
public:
    enum Tab { Terminal, Turns, Changes, Activity, Policy };

    SandboxPage(Api& api, const State& state, Launcher& launcher, QWidget* parent = nullptr);

    /// An empty name shows nothing, and lets go of the terminal and the events.
    void setSandbox(const QString& name);
    int tab() const;
    void setTab(int tab);
    bool keepsTerminalBeside() const;
    void keepTerminalBeside(bool beside);

    /// The columns and rows of the terminal in a page of this size.
    QSize terminalGrid(QSize pageSize) const;

signals:
    void sandboxWanted(const QString& name);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void addTab(const QString& title, QWidget* view);
    void layOut();
    void arrange();
    void refresh();

    const State& m_state;
    QString m_name;
    api::Sandbox m_sandbox;
    SandboxHeader* m_header;
    TabBar* m_tabs;
    PortsBar* m_ports;
    QCheckBox* m_beside;
    QSplitter* m_split;
    QStackedWidget* m_views; ///< All but the terminal.
    TerminalTabs* m_terminal;
    TurnsView* m_turns;
    ChangesView* m_changes;
    ActivityView* m_activity;
    PolicyView* m_policy;
};

} // namespace paddock::ui
