#include "ui/pages/proposal_dialog.h"

#include "core/api/types/policy_proposals.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"
#include "ui/pages/forms.h"

#include <QPlainTextEdit>
#include <QPushButton>

namespace paddock::ui {

void openProposalDialog(Launcher& launcher, const QString& project, QWidget* parent)
{
    auto* dialog =
        new Dialog(QObject::tr("A policy for this project"), QObject::tr("Write paddock.toml"), parent);
    auto* preview = &addPolicyPreview(*dialog);
    dialog->actionButton().setEnabled(false);
    launcher.call(bytesOf(project), api::PolicyPropose{}, dialog, [=](const auto& reply) {
        preview->setPlainText(reply ? shownLines(reply->text).join('\n') : sentence(reply.error()));
        dialog->actionButton().setEnabled(reply.has_value());
    });
    QObject::connect(dialog, &Dialog::submitted, dialog, [=, &launcher] {
        dialog->showFinishing(QObject::tr("Writing…"));
        launcher.call(bytesOf(project), api::PolicyPropose{.write = true}, dialog, closeOrComplain(*dialog));
    });
    dialog->open();
}

} // namespace paddock::ui
