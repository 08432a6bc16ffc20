#pragma once

#include "core/api/types/event.h"
#include "core/api/types/ports.h"
#include "core/api/types/sandbox.h"

#include <QWidget>

class QAction;

namespace paddock::ui {

class Api;
class Poll;
class ProcessFilter;
class ProcessModel;
class Table;

/// The process tree of the Activity tab. While it is visible it measures what each program uses.
class ProcessesPanel : public QWidget {
    Q_OBJECT
public:
    explicit ProcessesPanel(Api& api, QWidget* parent = nullptr);

    void setSandbox(const api::Sandbox& sandbox);
    void add(const std::vector<api::Event>& events);
    void clear();
    void setFilter(const QString& text);
    void setRunningOnly(bool only);
    void setEmptyText(const QString& text);
    /// Selects the program of an exec event, once it is listed.
    void select(qint64 seq);
    /// "6 running, 214 ended".
    QString summary() const;
    /// Enabled while a program that runs is selected.
    QAction* endAction() const { return m_end; }

signals:
    void failed(const QString& reason);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void addActions();
    void updateActions();
    void updatePolls();
    void followTheEnd();
    void expandNew(const QModelIndex& parent, int first, int last);
    void selectWanted();
    QModelIndex selected() const;
    void openPort();

    Api& m_api;
    ProcessModel* m_model;
    ProcessFilter* m_shown;
    Table* m_tree;
    Poll* m_usage;
    Poll* m_ports;
    QAction* m_end;
    QAction* m_copy;
    QAction* m_openPort;
    std::string m_sandbox;
    api::SandboxState m_state = api::SandboxState::Stopped;
    std::vector<api::Forward> m_forwards;
    qint64 m_wantedSeq = 0;
    bool m_visible = false;
    bool m_following = true; ///< The tree is scrolled to its end, and stays there as it grows.
};

} // namespace paddock::ui
