#include "ui/review/sandbox_editor.h"

#include "ui/kit/wording.h"
#include "ui/review/editor_dialog.h"
#include "ui/review/outcome.h"

namespace paddock::ui {

SandboxEditor::SandboxEditor(Operation& operation)
    : QObject(&operation), m_operation(operation), m_outcome(operation.outcome())
{}

void SandboxEditor::discard(const QJsonArray& files)
{
    m_operation.run({"review.discard", {{"files", files}}, tr("Discarding…")},
                    [this, files](const QJsonObject& result) {
                        const QString text = files.at(0)["hunks"].isArray()
                                                 ? tr("Discarded a hunk of %1 in the sandbox.")
                                                 : tr("Discarded the changes to %1 in the sandbox.");
                        m_outcome.succeed(text.arg(namesOf(result["discarded"])),
                                          {{tr("Bring back"), [this] { undiscard(); }}});
                        m_operation.review().expectChange(files);
                    });
}

void SandboxEditor::undiscard()
{
    m_operation.run({"review.undiscard", {}, tr("Bringing it back…")}, [this](const QJsonObject& result) {
        m_outcome.succeed(tr("Brought back the changes to %1.").arg(namesOf(result["paths"])));
    });
}

void SandboxEditor::updateFromProject()
{
    m_operation.run({"review.update", {}, tr("Updating from the project…"), true, tr("Update")},
                    [this](const QJsonObject& result) {
                        QStringList text{
                            result["updated"].toArray().isEmpty()
                                ? tr("The sandbox has all that is in the project.")
                                : tr("Brought %1 into the sandbox.").arg(namesOf(result["updated"]))};
                        if (!result["merged"].toArray().isEmpty())
                            text << tr("Merged with the sandbox's edits: %1.").arg(namesOf(result["merged"]));
                        for (const QJsonValue note : result["notes"].toArray())
                            text << shown(note);
                        m_outcome.succeed(text.join(' '));
                    });
}

void SandboxEditor::openInEditor()
{
    auto* dialog = new EditorDialog(m_operation.review(), m_outcome.parentWidget());
    connect(dialog, &EditorDialog::opened, this, [this](const QJsonObject& result) {
        m_editing = true;
        QString text = tr("What you save in the editor shows up here.");
        if (const auto left = result["left"].toArray().size(); left > 0)
            text +=
                ' ' + counted(left, tr("1 file is not in its copy."), tr("%1 files are not in its copy."));
        m_outcome.succeed(text, {{tr("Finish editing"), [this] { closeEditorCopy(); }}});
    });
    dialog->open();
}

void SandboxEditor::closeEditorCopy()
{
    m_operation.run({"review.close", {}, tr("Carrying your last edits over…")}, [this](const QJsonObject&) {
        m_editing = false;
        m_outcome.succeed(tr("Your edits are in the sandbox, and the copy is gone."));
    });
}

} // namespace paddock::ui
