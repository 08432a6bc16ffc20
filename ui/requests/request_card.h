#pragma once

#include "core/api/types/requests.h"
#include "ui/kit/painted_widgets.h"

#include <functional>

class QComboBox;
class QHBoxLayout;
class QLineEdit;
class QPushButton;

namespace paddock::ui {

class Api;
class GuardedButton;
class Label;
class Paragraph;

/// One request of any kind, with the means to answer it.
class RequestCard : public Box {
    Q_OBJECT
public:
    /// Gets a sentence when an answer fails, perhaps after the card has gone, but not after its parent has.
    using OnFailure = std::function<void(const QString&)>;

    RequestCard(Api& api, const api::Request& request, OnFailure onFailure, QWidget* parent = nullptr);

    /// `agent` is what to call the sandbox's main command, and `task` the sandbox. Both are safe to show.
    void setRequest(const api::Request& request, const QString& agent, const QString& task);

signals:
    void sandboxWanted(const QString& name);
    void changesWanted(const QString& name);

private:
    void prepareFields();
    QPushButton* makeScopeButton();
    void describe(const QString& agent);
    void showCountdown();
    void confirm();
    void answer(bool allow, bool confirmed = false);

    Api& m_api;
    api::Request m_request;
    api::Scope m_scope = api::Scope::Once;
    bool m_scopeChosen = false;
    QPushButton* m_sandbox;
    Label* m_name;
    QHBoxLayout* m_nameRow = nullptr;
    Label* m_countdown;
    Badge* m_private;
    Paragraph* m_sentence;
    Paragraph* m_risk;
    Paragraph* m_reason;
    QComboBox* m_choice;
    QLineEdit* m_note;
    Paragraph* m_details;
    Paragraph* m_rule;
    OnFailure m_onFailure;
    GuardedButton* m_deny;
    GuardedButton* m_allow;
};

} // namespace paddock::ui
