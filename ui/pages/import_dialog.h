#pragma once

#include "core/api/types/policy_proposals.h"
#include "ui/kit/dialog.h"

class QCheckBox;
class QLineEdit;
class QPlainTextEdit;

namespace paddock::ui {

class Launcher;

/// Shows the paddock.toml that another tool's settings would give, and what would be left out, and writes it.
class ImportDialog : public Dialog {
    Q_OBJECT
public:
    ImportDialog(Launcher& launcher, const QString& project, QWidget* parent);

private:
    api::PolicyImport params(bool dryRun) const;
    void preview();

    Launcher& m_launcher;
    std::string m_project;
    QLineEdit* m_file;
    QCheckBox* m_machineMounts;
    QPlainTextEdit* m_preview = nullptr;
    int m_previews = 0; ///< Only the latest one's answer is shown.
};

} // namespace paddock::ui
