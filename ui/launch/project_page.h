#pragma once

#include "ui/launch/start_page.h"

namespace paddock::ui {

class Api;
class State;

/// A project on its own: start a sandbox in it, or take it off the list.
class ProjectPage : public StartPage {
    Q_OBJECT
public:
    ProjectPage(Api& api, const State& state, QWidget* parent = nullptr);

    void setProject(const QString& path);

signals:
    void newSandboxWanted();
    void proposalWanted();
    void importWanted();
    void grantsWanted();
    void blueprintsWanted();

private:
    void refresh();

    const State& m_state;
    QPushButton* m_forget = nullptr;
    QString m_path;
};

} // namespace paddock::ui
