#include "ui/review/sandbox_editor.h"

#include "core/api/types/inbound.h"
#include "ui/kit/wording.h"
#include "ui/review/editor_dialog.h"
#include "ui/review/outcome.h"

namespace paddock::ui {

SandboxEditor::SandboxEditor(Operation& operation)
    : QObject(&operation), m_operation(operation), m_outcome(operation.outcome())
{}

void SandboxEditor::discard(const std::vector<api::FileChoice>& files)
{
    m_operation.run(api::ReviewDiscard{.selection = {files}}, {tr("Discarding…")},
                    [this, files](const api::ReviewDiscard::Reply& result) {
                        const QString text = files.at(0).hunks
                                                 ? tr("Discarded a hunk of %1 in the sandbox.")
                                                 : tr("Discarded the changes to %1 in the sandbox.");
                        m_outcome.succeed(text.arg(shownFiles(result.discarded)),
                                          {{tr("Bring back"), [this] { undiscard(); }}});
                        m_operation.review().expectChange(files);
                    });
}

void SandboxEditor::undiscard()
{
    m_operation.run(api::ReviewUndiscard{}, {tr("Bringing it back…")}, [this](const api::Paths& result) {
        m_outcome.succeed(tr("Brought back the changes to %1.").arg(shownFiles(result.paths)));
    });
}

void SandboxEditor::updateFromProject()
{
    m_operation.run(api::ReviewUpdate{},
                    {.progress = tr("Updating from the project…"), .asUser = true, .action = tr("Update")},
                    [this](const api::ReviewUpdate::Reply& result) {
                        QStringList text{
                            result.updated.empty()
                                ? tr("The sandbox has all that is in the project.")
                                : tr("Brought %1 into the sandbox.").arg(shownFiles(result.updated))};
                        if (!result.merged.empty())
                            text << tr("Merged with the sandbox's edits: %1.").arg(shownFiles(result.merged));
                        for (const auto& note : result.notes)
                            text << shown(note);
                        m_outcome.succeed(text.join(' '));
                    });
}

void SandboxEditor::openInEditor()
{
    auto* dialog = new EditorDialog(m_operation.review(), m_outcome.parentWidget());
    connect(dialog, &EditorDialog::opened, this, [this](const api::ReviewOpen::Reply& result) {
        m_editing = true;
        QString text = tr("What you save in the editor shows up here.");
        if (const auto left = std::ssize(result.left); left > 0)
            text +=
                ' ' + counted(left, tr("1 file is not in its copy."), tr("%1 files are not in its copy."));
        m_outcome.succeed(text, {{tr("Finish editing"), [this] { closeEditorCopy(); }}});
    });
    dialog->open();
}

void SandboxEditor::closeEditorCopy()
{
    m_operation.run(api::ReviewClose{}, {tr("Carrying your last edits over…")}, [this](const api::Empty&) {
        m_editing = false;
        m_outcome.succeed(tr("Your edits are in the sandbox, and the copy is gone."));
    });
}

} // namespace paddock::ui
