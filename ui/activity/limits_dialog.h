#pragma once

#include "core/api/types/limit_changes.h"
#include "core/api/types/sandbox.h"
#include "ui/kit/dialog.h"

class QLineEdit;

namespace paddock::ui {

class Api;

/// Changes a sandbox's limits. Only the fields that the user edited are sent.
class LimitsDialog : public Dialog {
    Q_OBJECT
public:
    /// `focused` is the limit to start on.
    LimitsDialog(Api& api, const api::Sandbox& sandbox, api::LimitKind focused, QWidget* parent);

private:
    struct Field {
        std::optional<std::string> api::LimitChanges::* change;
        QString before;
        QLineEdit* edit;
    };

    void apply();

    Api& m_api;
    std::string m_sandbox;
    QList<Field> m_fields;
};

} // namespace paddock::ui
