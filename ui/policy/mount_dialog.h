#pragma once

#include "core/api/types/paths.h"
#include "ui/kit/dialog.h"

#include <QTimer>
#include <memory>

class QCheckBox;
class QComboBox;
class QLineEdit;

namespace paddock::ui {

class Api;
class Paragraph;

/// Grants a running sandbox one of the user's folders or files. It shows the resolved path, and grants that.
class MountDialog : public Dialog {
    Q_OBJECT
public:
    MountDialog(Api& api, std::string sandbox, QWidget* parent);

signals:
    /// A sentence that says where it now is.
    void granted(const QString& outcome);

private:
    QPushButton* makeChooser(const QString& title, bool folder);
    void inspect();
    /// `found` is empty while there is no path to grant.
    void present(const api::PathInspect::Reply& found, const QString& problem);
    void grant();

    Api& m_api;
    std::string m_sandbox;
    std::unique_ptr<QObject> m_calls;
    std::string m_resolvedPath;
    QLineEdit* m_path;
    Paragraph* m_resolved;
    Paragraph* m_risk;
    QComboBox* m_mode;
    QComboBox* m_scope;
    Notice* m_warning;
    QCheckBox* m_confirm;
    QTimer m_typing;
};

} // namespace paddock::ui
