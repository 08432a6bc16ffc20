#pragma once

#include "core/api/types/policy.h"
#include "core/base/sys/result.h"

#include <QWidget>
#include <functional>

class QComboBox;
class QHBoxLayout;
class QPushButton;

namespace paddock::ui {

class Api;
class FormPane;
class Label;
class Notice;
class OutcomePane;
class PolicyDraft;

/// Edits the settings files of a project, or with no project the one for all of them.
class PolicyEditor : public QWidget {
    Q_OBJECT
public:
    PolicyEditor(Api& api, const QString& project, QWidget* parent = nullptr);

    /// With `blueprint`, it shows that one's settings.
    void open(api::PolicyLayer layer, const QString& blueprint = {});
    /// Whose hosts and files the summary counts in, rather than those of the agent that the policy names.
    void setAgent(const QString& id);
    bool hasUnsavedChanges() const;
    void revert();
    /// Calls `go` at once, or if there are unsaved changes, once the user has agreed to lose them.
    void whenFree(const std::function<void()>& go);
    /// Puts a button beside Save.
    void addButton(QPushButton* button);

protected:
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    QPushButton* makeButton(const QString& text, const std::function<void()>& action);
    QLayout* makeTop(bool hasProject);
    QLayout* makeBottom();
    void listBlueprints();
    void chooseBlueprint(const QString& name);
    void addBlueprint();
    void follow();
    void complain(const Error& error);
    void goToProblem();
    void trust();

    Api& m_api;
    PolicyDraft* m_draft;
    FormPane* m_form;
    OutcomePane* m_outcome;
    QComboBox* m_layer;
    QComboBox* m_scope;
    Notice* m_untrusted;
    Notice* m_problem;
    Notice* m_error;
    Label* m_status;
    QPushButton* m_new = nullptr;
    QPushButton* m_remove = nullptr;
    QPushButton* m_trust = nullptr;
    QPushButton* m_merge = nullptr;
    QPushButton* m_retry = nullptr;
    QPushButton* m_revert = nullptr;
    QPushButton* m_save = nullptr;
    QHBoxLayout* m_middle = nullptr;
    QHBoxLayout* m_buttons = nullptr;
    QString m_blueprint;
};

} // namespace paddock::ui
