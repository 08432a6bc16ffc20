#pragma once

#include "core/api/types/sandbox.h"

#include <QWidget>

class QStackedWidget;

namespace paddock::ui {

class ActivityView;
class Api;
class ChangesView;
class HistoryView;
class HomeView;
class Launcher;
class PolicyView;
class PortsBar;
class SandboxHeader;
class SnapshotsView;
class State;
class TabBar;
class TerminalTabs;

/// One sandbox: its header and its tabs.
class SandboxPage : public QWidget {
    Q_OBJECT
public:
    enum Tab { Terminal, Activity, Changes, Snapshots, History, Policy, Home };

    SandboxPage(Api& api, const State& state, Launcher& launcher, QWidget* parent = nullptr);

    /// An empty name shows nothing, and lets go of the terminal and the events.
    void setSandbox(const QString& name);
    int tab() const;
    void setTab(int tab);

    /// The columns and rows of the terminal in a page of this size.
    QSize terminalGrid(QSize pageSize) const;

private:
    void addTab(const QString& title, QWidget* view);
    void refresh();

    const State& m_state;
    QString m_name;
    api::Sandbox m_sandbox;
    bool m_calling = false;
    SandboxHeader* m_header;
    TabBar* m_tabs;
    PortsBar* m_ports;
    QStackedWidget* m_views;
    TerminalTabs* m_terminal;
    ActivityView* m_activity;
    ChangesView* m_changes;
    SnapshotsView* m_snapshots;
    HistoryView* m_history;
    PolicyView* m_policy;
    HomeView* m_home;
};

} // namespace paddock::ui
