#pragma once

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
    /// `choices` are parameters of sandbox.create.
    void setChoices(const QJsonObject& choices);
    /// Saves the proposal as the user's own settings for the project, if they accept it.
    void keepProposal(const std::function<void(const Result<>&)>& done);

signals:
    /// The agent that the policy names, or else that suits the project.
    void agentPreferred(const QString& id);

private:
    void propose(bool accepted);
    void offer(const QJsonArray& lines, bool accepted);
    bool isAccepted() const;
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
    QString m_proposedAgent;
    QJsonObject m_proposal; ///< The values of a settings file, or empty.
    QJsonObject m_choices;
    QJsonObject m_preview;
    bool m_hasSharedFile = false;
    /// Replacing one drops the replies that it waits for.
    std::unique_ptr<QObject> m_proposing;
    std::unique_ptr<QObject> m_summarising;
};

} // namespace paddock::ui
