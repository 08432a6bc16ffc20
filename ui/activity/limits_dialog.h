#pragma once

#include "ui/kit/dialog.h"

#include <QJsonObject>

class QLineEdit;

namespace paddock::ui {

class Api;

/// Changes a sandbox's limits. Only the fields that the user edited are sent.
class LimitsDialog : public Dialog {
    Q_OBJECT
public:
    /// `focused` names the limit to start on, such as "memory".
    LimitsDialog(Api& api, const QJsonObject& sandbox, const QString& focused, QWidget* parent);

private:
    struct Field {
        QString limit;
        QString before;
        QLineEdit* edit;
    };

    void apply();

    Api& m_api;
    QJsonValue m_sandbox;
    QList<Field> m_fields;
};

} // namespace paddock::ui
