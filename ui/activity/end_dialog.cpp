#include "ui/activity/end_dialog.h"

#include "core/api/types/usage.h"
#include "ui/client/api.h"
#include "ui/kit/dialog.h"
#include "ui/kit/paragraph.h"

#include <QBoxLayout>
#include <QCheckBox>

namespace paddock::ui {

void openEndDialog(Api& api, const std::string& sandbox, qint64 seq, const QString& command, QWidget* parent)
{
    constexpr qsizetype longest = 300;
    auto* dialog = new Dialog(Dialog::tr("End this program?"), Dialog::tr("End program"), parent);
    auto* force = new QCheckBox(Dialog::tr("Force it, with no chance to tidy up"));
    dialog->body().addWidget(
        new Paragraph(command.size() > longest ? command.left(longest) + u'…' : command, theme::Font::Mono));
    dialog->body().addWidget(
        new Paragraph(Dialog::tr("What it has not saved is lost, and programs that it started may go on. "
                                 "Ending the sandbox's main command stops the sandbox."),
                      theme::Font::Body, theme::Color::Muted));
    dialog->body().addWidget(force);
    theme::makeDestructive(&dialog->actionButton());
    dialog->makeCancelTheDefault();
    QObject::connect(dialog, &Dialog::submitted, dialog, [&api, dialog, force, sandbox, seq] {
        dialog->showBusy(Dialog::tr("Ending…"));
        api.call(api::ProcessEnd{.sandbox = sandbox, .seq = seq, .force = force->isChecked()}, dialog,
                 [dialog](const Result<api::Empty>& reply) {
                     reply ? dialog->accept() : dialog->showError(reply.error());
                 });
    });
    dialog->open();
}

} // namespace paddock::ui
