#pragma once

#include "core/api/types/event.h"
#include "core/api/types/sandbox.h"

#include <QWidget>

class QCheckBox;
class QHBoxLayout;
class QLineEdit;
class QPushButton;
class QStackedWidget;

namespace paddock::ui {

class AgentPanel;
class Api;
class ConnectionsPanel;
class EventFeed;
class HistoryView;
class Label;
class Notice;
class ProcessesPanel;
class UsageRow;

/// The Activity tab: what a sandbox uses, runs and contacts, and its record. It follows events only while
/// visible.
class ActivityView : public QWidget {
    Q_OBJECT
public:
    explicit ActivityView(Api& api, QWidget* parent = nullptr);

    void setSandbox(const api::Sandbox& sandbox);
    /// Selects the program of an exec event, once it is listed.
    void showProgram(qint64 seq);
    /// See Timeline::showCommands().
    void showCommands(api::Time from, api::Time to, const QString& title);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    enum Part { Programs, Events, Reports };

    void layOut();
    QWidget* makeProgramTools();
    void addPart(const QString& title, QWidget* tools, QWidget* content);
    void showPart(int part);
    void take(const std::vector<api::Event>& events);
    void restart();
    void summarise();

    EventFeed* m_feed;
    UsageRow* m_usage;
    ProcessesPanel* m_processes;
    ConnectionsPanel* m_connections;
    HistoryView* m_history;
    AgentPanel* m_agent;
    Label* m_summary;
    QLineEdit* m_filter;
    QCheckBox* m_runningOnly;
    Notice* m_failure;
    QHBoxLayout* m_switches;
    QList<QPushButton*> m_buttons;
    QStackedWidget* m_tools;
    QStackedWidget* m_parts;
    std::pair<std::string, api::Time> m_identity;
    bool m_loading = true;
};

} // namespace paddock::ui
