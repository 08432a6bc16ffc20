#include "ui/window/rename_dialog.h"

#include "core/api/types/tasks.h"
#include "ui/client/api.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <QFormLayout>
#include <QLineEdit>

namespace paddock::ui {

RenameDialog::RenameDialog(Api& api, const api::Sandbox& sandbox, QWidget* parent)
    : Dialog(tr("Rename"), tr("Rename"), parent)
{
    auto* form = new QFormLayout;
    const auto addField = [form](const QString& label, const QString& text) {
        auto* field = new QLineEdit(text);
        field->setAccessibleName(label);
        form->addRow(new Label(label), field);
        return field;
    };
    const auto oldTitle = sandbox.title == sandbox.program ? QString() : shown(sandbox.title);
    auto* title = addField(tr("Title"), oldTitle);
    auto* name = addField(tr("Name"), shown(sandbox.name));
    title->setPlaceholderText(tr("The first line of its first prompt"));
    title->selectAll();
    body().addLayout(form);
    body().addWidget(new Paragraph(tr("The window shows the title, and commands take the name."),
                                   theme::Font::Body, theme::Color::Muted));
    title->setFocus();

    connect(this, &Dialog::submitted, this, [=, this, &api, oldName = sandbox.name] {
        api::SandboxRename wanted{.sandbox = oldName};
        if (const auto typed = name->text().trimmed().toStdString(); typed != oldName)
            wanted.name = typed;
        if (title->text() != oldTitle)
            wanted.title = title->text().trimmed().toStdString();
        if (!wanted.name && !wanted.title)
            return accept();
        showBusy(tr("Renaming…"));
        api.call(wanted, this,
                 [this](const Result<api::Sandbox>& reply) { reply ? accept() : showError(reply.error()); });
    });
}

} // namespace paddock::ui
