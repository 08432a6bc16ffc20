#pragma once

#include "ui/kit/dialog.h"

#include <QJsonObject>

namespace paddock::ui {

class Api;
class Paragraph;
class ScrollColumn;

/// Shows what a project's paddock.toml grants and what changed in it, and trusts exactly what it showed.
/// It is accepted once the file is trusted.
class TrustDialog : public Dialog {
    Q_OBJECT
public:
    /// `context` is that of the API, and names the project.
    TrustDialog(Api& api, QJsonObject context, QWidget* parent);

private:
    void inspect();
    void describe(const QJsonObject& policy);
    void addSection(const QString& title, const QJsonArray& grants, bool removed);
    void trust();

    Api& m_api;
    QJsonObject m_context;
    QJsonValue m_digest;
    Paragraph* m_intro;
    ScrollColumn* m_grants;
};

} // namespace paddock::ui
