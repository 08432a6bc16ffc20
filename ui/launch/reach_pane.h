#pragma once

#include "core/api/types/policy_edit.h"
#include "core/api/types/policy_proposals.h"
#include "core/api/types/sandbox_methods.h"
#include "ui/client/api.h"

#include <QWidget>

class QCheckBox;
class QPushButton;

namespace paddock::ui {

class Launcher;
class Paragraph;
class ReachSummary;

/// Says what a new sandbox will and will not reach. For a project with no policy it proposes one.
class ReachPane : public QWidget {
    Q_OBJECT
public:
    ReachPane(Api& api, Launcher& launcher, QWidget* parent = nullptr);

    /// In a project that `isNew`, the proposal starts out accepted.
    void setProject(const QString& folder, bool isNew);
    void setChoices(const api::SandboxCreate& choices);
    /// Saves the proposal as the user's own settings for the project, if they accept it.
    void keepProposal(const std::function<void(const Result<>&)>& done);

signals:
    /// The agent that the policy names, or else that suits the project.
    void agentPreferred(const std::string& id);

private:
    void propose(bool accepted);
    void readPolicy(const std::vector<api::PolicyPropose::Line>& lines, bool accepted);
    void offer(const std::vector<api::PolicyPropose::Line>& lines, bool accepted);
    bool isAccepted() const;
    /// The file that decides: the shared one if the project has it, or else the user's own.
    api::PolicyLayer layer() const;
    void summarise();
    void present();
    void edit();

    Api& m_api;
    Launcher& m_launcher;
    QCheckBox* m_accept;
    Paragraph* m_reasons;
    Paragraph* m_untrusted;
    ReachSummary* m_summary;
    QPushButton* m_edit;
    QString m_folder;
    std::string m_proposedAgent;
    api::Any m_proposal; ///< The values of a settings file, or null.
    api::SandboxCreate m_choices;
    std::optional<api::PolicyPreview::Reply> m_preview;
    bool m_hasSharedFile = false;
    /// Replacing one drops the replies that it waits for.
    std::unique_ptr<QObject> m_proposing;
    std::unique_ptr<QObject> m_summarising;
};

} // namespace paddock::ui
