#include "ui/pages/keyring_dialogs.h"

#include "core/api/types/secrets.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"

#include <QCoreApplication>
#include <QDir>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

namespace paddock::ui {
namespace {

struct KeyringWords {
    Q_DECLARE_TR_FUNCTIONS(KeyringWords)
};

template <typename M>
void callKeyring(Launcher& launcher, Dialog* dialog, const M& params)
{
    dialog->showBusy(KeyringWords::tr("Waiting for your keyring…"));
    launcher.call(QDir::homePath().toStdString(), params, dialog, [dialog](const auto& reply) {
        reply ? dialog->accept() : dialog->showError(reply.error());
    });
}

} // namespace

Dialog* makeAddSecretDialog(Launcher& launcher, QWidget* parent)
{
    auto* dialog = new Dialog(KeyringWords::tr("Add to your keyring"), KeyringWords::tr("Save"), parent);
    auto* nameField = new QLineEdit;
    nameField->setPlaceholderText(KeyringWords::tr("such as github"));
    auto* valueField = new QLineEdit;
    valueField->setEchoMode(QLineEdit::Password);
    auto* form = new QFormLayout;
    form->setHorizontalSpacing(theme::space(4));
    for (const auto& [title, field] :
         {std::pair{KeyringWords::tr("Name"), nameField}, {KeyringWords::tr("Value"), valueField}}) {
        auto* label = new Label(title);
        label->setMinimumHeight(field->sizeHint().height());
        field->setAccessibleName(title);
        form->addRow(label, field);
        QObject::connect(field, &QLineEdit::textChanged, dialog, [=] {
            dialog->actionButton().setEnabled(!nameField->text().isEmpty() && !valueField->text().isEmpty());
        });
    }
    dialog->body().addLayout(form);
    dialog->body().addWidget(new Paragraph(
        KeyringWords::tr(
            "It replaces a value of the same name, and is never shown again. No sandbox can use it "
            "until a policy names it as keyring:NAME, or you grant it. Without a keyring, it stays in memory "
            "until Paddock's daemon ends."),
        theme::Font::Body, theme::Color::Muted));
    dialog->actionButton().setEnabled(false);
    nameField->setFocus();
    QObject::connect(dialog, &Dialog::submitted, dialog, [=, &launcher] {
        callKeyring(launcher, dialog,
                    api::SecretSet{.name = bytesOf(nameField->text().trimmed()),
                                   .value = valueField->text().toStdString(),
                                   .orMemory = true});
    });
    return dialog;
}

Dialog* makeRemoveSecretDialog(Launcher& launcher, const std::string& name, QWidget* parent)
{
    auto* dialog = new Dialog(KeyringWords::tr("Remove %1 from your keyring?").arg(shown(name)),
                              KeyringWords::tr("Remove"), parent);
    dialog->body().addWidget(new Paragraph(KeyringWords::tr(
        "Its value will be lost, and a sandbox that needs it will not start. One that is running "
        "can use it until it stops.")));
    theme::makeDestructive(&dialog->actionButton());
    dialog->makeCancelTheDefault();
    QObject::connect(dialog, &Dialog::submitted, dialog,
                     [=, &launcher] { callKeyring(launcher, dialog, api::SecretRemove{.name = name}); });
    return dialog;
}

} // namespace paddock::ui
