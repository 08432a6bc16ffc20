#pragma once

#include "core/api/types/agents.h"
#include "core/api/types/sandbox.h"
#include "ui/launch/start_page.h"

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
    void listProjects(const std::vector<api::Project>& projects);
    void nameAgents(const std::vector<api::AgentProfile>& agents);

    Launcher& m_launcher;
    QVBoxLayout* m_projects;
    Paragraph* m_agents;
};

} // namespace paddock::ui
