#pragma once

#include "ui/kit/dialog.h"

#include <QJsonArray>
#include <QJsonObject>

class QCheckBox;

namespace paddock::ui {

class Api;
class ScrollColumn;

/// Lets the user pass chosen variables of the hidden .env files. Values are never shown.
class EnvDialog : public Dialog {
    Q_OBJECT
public:
    EnvDialog(Api& api, const QJsonObject& sandbox, QWidget* parent);

    /// Whether any such file is hidden from the sandbox.
    static bool appliesTo(const QJsonObject& sandbox);

private:
    struct File {
        QJsonValue path;
        QJsonArray names;
        QList<QCheckBox*> boxes;
        bool edited = false;
    };

    void list(const QJsonArray& files);
    void saveNext();

    Api& m_api;
    QJsonValue m_sandbox;
    ScrollColumn* m_column;
    QList<File> m_files;
};

} // namespace paddock::ui
