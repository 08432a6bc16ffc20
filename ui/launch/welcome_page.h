#pragma once

#include "ui/launch/start_page.h"

class QJsonArray;

namespace paddock::ui {

class Api;
class Launcher;

/// The empty window: the agents and projects that were found, a way to open another, and the demo.
class WelcomePage : public StartPage {
    Q_OBJECT
public:
    WelcomePage(Api& api, Launcher& launcher, QWidget* parent = nullptr);

signals:
    void openProjectWanted();
    void projectChosen(const QString& path);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void lookAround();
    void listProjects(const QJsonArray& projects);
    void nameAgents(const QJsonArray& agents);

    Launcher& m_launcher;
    QVBoxLayout* m_projects;
    Paragraph* m_agents;
};

} // namespace paddock::ui
