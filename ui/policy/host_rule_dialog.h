#pragma once

#include "core/api/types/sandbox.h"
#include "ui/kit/dialog.h"

class QCheckBox;
class QComboBox;
class QLineEdit;

namespace paddock::ui {

class Api;

/// Allows or blocks a host that the user types, at once.
class HostRuleDialog : public Dialog {
    Q_OBJECT
public:
    HostRuleDialog(Api& api, const api::Sandbox& sandbox, QWidget* parent);

private:
    bool allows() const;
    void refreshControls();
    void submit();

    Api& m_api;
    std::string m_sandbox;
    QComboBox* m_verdict;
    QLineEdit* m_host;
    QComboBox* m_scope;
    QCheckBox* m_private;
};

} // namespace paddock::ui
