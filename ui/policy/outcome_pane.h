#pragma once

#include "core/api/types/policy_edit.h"
#include "ui/kit/painted_widgets.h"

#include <QTimer>

class QComboBox;
class QLineEdit;
class QVBoxLayout;

namespace paddock::ui {

class Paragraph;
class PolicyDraft;
class ReachSummary;

/// What a draft comes to: "would this be allowed?", its changes with when each applies, and a summary.
class OutcomePane : public Box {
    Q_OBJECT
public:
    explicit OutcomePane(PolicyDraft& draft, QWidget* parent = nullptr);

    /// Answers for the sandboxes of a blueprint, or with "" for the others.
    void setBlueprint(const QString& name);
    /// Answers for that agent, or with "" for the one that the policy names.
    void setAgent(const QString& id);

private:
    /// In the order of m_kind.
    enum class Subject { Host, Path, Command };

    api::PolicyPreview premise() const;
    void follow();
    void summarise();
    void ask();
    /// `problem` stands in for an answer that could not be had.
    void showAnswer(const std::optional<api::PolicyPreview::Answer>& answer, const QString& problem = {});
    void showChanges(const QString& heading, const std::vector<api::PolicyCheck::Change>& changes);

    PolicyDraft& m_draft;
    QString m_blueprint;
    QString m_agent;
    QComboBox* m_kind;
    QLineEdit* m_subject;
    Mark* m_mark;
    Paragraph* m_verdict;
    Paragraph* m_reason;
    QVBoxLayout* m_changes;
    ReachSummary* m_summary;
    std::vector<api::PolicyCheck::Change> m_saved;
    QTimer m_typing;
    /// Replacing one drops the reply that it waits for.
    std::unique_ptr<QObject> m_asking;
    std::unique_ptr<QObject> m_summarising;
};

} // namespace paddock::ui
