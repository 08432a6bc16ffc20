#pragma once

#include "ui/common/dialog.h"

#include <QJsonObject>

namespace paddock::ui {

class Api;
class Paragraph;

/// Names what removing a sandbox would lose, and removes it. It forces the removal only once it has shown
/// that work would be lost.
class RemoveDialog : public Dialog {
    Q_OBJECT
public:
    RemoveDialog(Api& api, const QJsonObject& sandbox, QWidget* parent);

private:
    void look();
    void listChanges();
    /// Ends the looking. With `force` there is work to lose.
    void offer(const QString& loss, QStringList names, bool force);
    void remove();

    Api& m_api;
    QJsonValue m_name;
    Paragraph* m_loss;
    Paragraph* m_files;
    bool m_force = false;
};

} // namespace paddock::ui
