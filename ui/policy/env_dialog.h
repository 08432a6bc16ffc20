#pragma once

#include "core/api/types/policy.h"
#include "core/api/types/sandbox.h"
#include "ui/kit/dialog.h"

class QCheckBox;

namespace paddock::ui {

class Api;
class ScrollColumn;

/// Lets the user pass chosen variables of the hidden .env files. Values are never shown.
class EnvDialog : public Dialog {
    Q_OBJECT
public:
    EnvDialog(Api& api, const api::Sandbox& sandbox, QWidget* parent);

    /// Whether any such file is hidden from the sandbox.
    static bool appliesTo(const api::Sandbox& sandbox);

private:
    struct File {
        std::string path;
        std::vector<std::string> names;
        QList<QCheckBox*> boxes;
        bool edited = false;
    };

    void list(const api::PolicyEnvFiles::Reply& files);
    void saveNext();

    Api& m_api;
    std::string m_sandbox;
    ScrollColumn* m_column;
    QList<File> m_files;
};

} // namespace paddock::ui
