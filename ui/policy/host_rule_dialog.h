#pragma once

#include "ui/kit/dialog.h"

#include <QJsonObject>

class QCheckBox;
class QComboBox;
class QLineEdit;

namespace paddock::ui {

class Api;

/// Allows or blocks a host that the user types, at once.
class HostRuleDialog : public Dialog {
    Q_OBJECT
public:
    HostRuleDialog(Api& api, const QJsonObject& sandbox, QWidget* parent);

private:
    bool allows() const;
    void refreshControls();
    void submit();

    Api& m_api;
    QJsonValue m_sandbox;
    QComboBox* m_verdict;
    QLineEdit* m_host;
    QComboBox* m_scope;
    QCheckBox* m_private;
};

} // namespace paddock::ui
