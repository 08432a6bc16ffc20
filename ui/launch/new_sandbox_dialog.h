#pragma once

#include "core/api/types/agents.h"
#include "core/api/types/sandbox_methods.h"
#include "ui/client/state.h"
#include "ui/kit/dialog.h"

#include <set>

class QCheckBox;
class QComboBox;
class QLineEdit;

namespace paddock::ui {

class AgentFields;
class BlueprintChoice;
class KeyFields;
class Launcher;
class Paragraph;
class ReachPane;
class SiblingFields;
class TaskField;

/// Asks for a task and who is to do it where, says what that will reach, and starts one sandbox or several
/// attempts. It stays open until they run.
class NewSandboxDialog : public Dialog {
    Q_OBJECT
public:
    NewSandboxDialog(Api& api, const State& state, Launcher& launcher, const QString& project,
                     QWidget* parent);

    /// While the project is being copied, this stops the copy.
    void reject() override;

private:
    void layOut();
    void setProject(const QString& path);
    void followProject();
    QString project() const;
    QStringList hosts() const;
    void offerAgents(const std::vector<api::AgentProfile>& agents);
    /// The agent in that row of the list, or null for a shell or a command.
    const api::AgentProfile* agentAt(int row) const;
    const api::AgentProfile* chosenAgent() const;
    void chooseAgent();
    void followAgents();
    /// How many sandboxes it would start.
    int attempts() const;
    /// The parameters that bear on what it reaches.
    api::SandboxCreate choices() const;
    void summarise();
    void submit();
    void startWith(const api::SandboxCreate& params);
    const api::Sandbox* sandboxBeingMade() const;

    Api& m_api;
    const State& m_state;
    Launcher& m_launcher;
    TaskField* m_task;
    QLineEdit* m_project;
    BlueprintChoice* m_blueprint;
    QComboBox* m_run;
    QPushButton* m_details;
    QLineEdit* m_command;
    QLineEdit* m_name;
    QLineEdit* m_from;
    QLineEdit* m_hosts;
    QLineEdit* m_volumes;
    QCheckBox* m_ask;
    QCheckBox* m_containers;
    QCheckBox* m_dryRun;
    Paragraph* m_remark;
    ReachPane* m_reach;
    AgentFields* m_agentFields;
    KeyFields* m_keys;
    SiblingFields* m_siblings;
    QString m_testedProject; ///< Whose test command was last asked for.
    QString m_chosenProject; ///< Its bytes may not survive being shown in a field.
    std::vector<api::AgentProfile> m_agents;
    std::string m_preferredAgent;
    QString m_noAgent; ///< What to say while none is installed.
    std::set<std::string> m_namesBefore;
    bool m_runChosen = false;
};

} // namespace paddock::ui
