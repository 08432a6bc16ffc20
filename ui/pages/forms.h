#pragma once

#include "ui/client/api.h"
#include "ui/kit/dialog.h"

class QComboBox;
class QFormLayout;
class QLineEdit;
class QPlainTextEdit;

/// What this folder's dialogs are made of.
namespace paddock::ui {

class State;

QFormLayout& addForm(Dialog& dialog);
void addFormRow(QFormLayout& form, const QString& title, QWidget* field);

enum class FileUse { Open, Save };
/// A path with a button that opens the desktop's file chooser.
QLineEdit& addFileRow(QFormLayout& form, const QString& title, FileUse use);
/// Each item's data is a project's path.
QComboBox& addProjectRow(QFormLayout& form, const State& state);

/// Where a paddock.toml is shown before it is written.
QPlainTextEdit& addPolicyPreview(Dialog& dialog);
QStringList shownLines(const std::string& lines);

/// Takes a call's reply. It closes the dialog on success, and else shows the error in it.
inline auto closeOrComplain(Dialog& dialog)
{
    return [&dialog](const auto& reply) { reply ? dialog.accept() : dialog.showError(reply.error()); };
}

} // namespace paddock::ui
