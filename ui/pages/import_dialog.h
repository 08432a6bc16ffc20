#pragma once

#include "ui/kit/dialog.h"

#include <QJsonObject>

class QCheckBox;
class QLineEdit;
class QPlainTextEdit;

namespace paddock::ui {

class Launcher;

/// Shows the paddock.toml that another tool's settings would give, and what would be left out, and writes it.
class ImportDialog : public Dialog {
    Q_OBJECT
public:
    ImportDialog(Launcher& launcher, QString project, QWidget* parent);

private:
    QJsonObject params(bool dryRun) const;
    void preview();

    Launcher& m_launcher;
    QString m_project;
    QLineEdit* m_file;
    QCheckBox* m_machineMounts;
    QPlainTextEdit* m_preview = nullptr;
    int m_previews = 0; ///< Only the latest one's answer is shown.
};

} // namespace paddock::ui
