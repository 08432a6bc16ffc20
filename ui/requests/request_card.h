#pragma once

#include "ui/common/pieces.h"

#include <QJsonObject>

class QPushButton;

namespace paddock::ui {

class Api;
class GuardedButton;
class Label;
class Notice;
class Paragraph;

/// One request, with the means to answer it.
class RequestCard : public Box {
    Q_OBJECT
public:
    explicit RequestCard(Api& api, QWidget* parent = nullptr);

    /// `agent` is what to call the sandbox's main command, already safe to show.
    void setRequest(const QJsonObject& request, const QString& agent);

signals:
    void sandboxWanted(const QString& name);

private:
    QPushButton* makeScopeButton();
    void describe(const QString& agent);
    void showCountdown();
    void answer(const QString& method);

    Api& m_api;
    QJsonObject m_request;
    QString m_scope = "once";
    QPushButton* m_sandbox;
    Label* m_countdown;
    Badge* m_private;
    Paragraph* m_sentence;
    Paragraph* m_risk;
    Paragraph* m_reason;
    Paragraph* m_details;
    Paragraph* m_rule;
    Notice* m_error;
    GuardedButton* m_deny;
    GuardedButton* m_allow;
};

} // namespace paddock::ui
