#pragma once

#include "core/api/types/policy.h"

#include <QDialog>

namespace paddock::ui {

class Api;
class PolicyEditor;

/// The policy editor for a project. It deletes itself when closed.
class PolicyDialog : public QDialog {
    Q_OBJECT
public:
    /// With no `layer`, it opens the shared file if the project has one, and else the user's own.
    PolicyDialog(Api& api, const QString& project, QWidget* parent,
                 std::optional<api::PolicyLayer> layer = {}, const QString& blueprint = {});

    /// Opens the project's editor beside `parent`, or raises the one that is open. It is not modal, so
    /// requests can be answered meanwhile.
    static PolicyDialog* present(Api& api, const QString& project, QWidget* parent,
                                 const QString& blueprint = {});

    PolicyEditor& editor() const { return *m_editor; }
    void reject() override;

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    QString m_project;
    PolicyEditor* m_editor;
};

} // namespace paddock::ui
