#include "ui/turns/snapshot_dialogs.h"

#include "ui/kit/dialog.h"
#include "ui/kit/label.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLineEdit>

namespace paddock::ui {
namespace {

QLineEdit* addNameField(Dialog& dialog, const QString& title, const QString& hint)
{
    auto* field = new QLineEdit;
    field->setAccessibleName(title);
    field->setPlaceholderText(hint);
    auto* row = new QHBoxLayout;
    row->setSpacing(theme::space(4));
    row->addWidget(new Label(title));
    row->addWidget(field, 1);
    dialog.body().addLayout(row);
    field->setFocus();
    return field;
}

template <typename Reply>
auto closing(Dialog* dialog, const SnapshotDialogs::Done<Reply>& done = {})
{
    return [dialog, done](const Result<Reply>& reply) {
        if (!reply)
            return dialog->showError(reply.error());
        dialog->accept();
        if (done)
            done(*reply);
    };
}

} // namespace

void SnapshotDialogs::take(const api::Sandbox& sandbox) const
{
    auto* dialog =
        new Dialog(tr("Take a snapshot of %1").arg(shown(sandbox.name)), tr("Take"), m_owner.window());
    dialog->body().addWidget(new Paragraph(tr(
        "It keeps the sandbox's copy of the project as it is now, with git's history and ignored files.")));
    auto* tag = addNameField(*dialog, tr("Tag"), tr("Optional, such as tests-pass"));
    QObject::connect(dialog, &Dialog::submitted, dialog, [=, &api = m_api] {
        auto* waiting = dialog->showCancellable(api, tr("Copying what changed…"));
        api.call(api::SnapshotCreate{sandbox.name, bytesOf(tag->text().trimmed())}, waiting,
                 closing<api::Snapshot>(dialog));
    });
    dialog->open();
}

void SnapshotDialogs::restore(const api::Sandbox& sandbox, const QString& point, const QString& title,
                              const Done<api::SnapshotRestore::Reply>& done) const
{
    auto* dialog = new Dialog(tr("Restore “%1”?").arg(title), tr("Restore"), m_owner.window());
    auto words = tr("The sandbox's files go back to that point. Your project stays as it is.");
    if (sandbox.isLive())
        words +=
            ' ' + tr("Its programs are stopped, and its command starts again, even if you cancel half way.");
    dialog->body().addWidget(new Paragraph(words));
    auto* backUp = new QCheckBox(tr("Take a snapshot first, so that this can be undone"));
    backUp->setChecked(true);
    dialog->body().addWidget(backUp);
    QObject::connect(dialog, &Dialog::submitted, dialog, [=, &api = m_api, &launcher = m_launcher] {
        auto* waiting = dialog->showCancellable(api, tr("Restoring…"));
        launcher.call(sandbox.project,
                      api::SnapshotRestore{
                          .sandbox = sandbox.name, .tag = bytesOf(point), .backup = backUp->isChecked()},
                      waiting, closing(dialog, done));
    });
    dialog->open();
}

void SnapshotDialogs::fork(const api::Sandbox& sandbox, const QString& point, const QString& title,
                           const Done<api::Sandbox>& done) const
{
    auto* dialog =
        new Dialog(tr("Fork %1 from “%2”").arg(shown(sandbox.name), title), tr("Fork"), m_owner.window());
    dialog->body().addWidget(new Paragraph(tr(
        "The new sandbox gets the files of that point and a review of its own. It runs once you start it.")));
    auto* name = addNameField(*dialog, tr("Name"), tr("Optional"));
    QObject::connect(dialog, &Dialog::submitted, dialog, [=, &api = m_api] {
        auto* waiting = dialog->showCancellable(api, tr("Copying what changed…"));
        api.call(api::SandboxFork{.sandbox = sandbox.name,
                                  .name = bytesOf(name->text().trimmed()),
                                  .tag = bytesOf(point)},
                 waiting, closing(dialog, done));
    });
    dialog->open();
}

void SnapshotDialogs::remove(const api::Sandbox& sandbox, const QString& tag) const
{
    auto* dialog = new Dialog(tr("Delete “%1”?").arg(shown(bytesOf(tag))), tr("Delete"), m_owner.window());
    dialog->body().addWidget(
        new Paragraph(tr("Work that is only in this snapshot will be lost. This cannot be undone.")));
    theme::makeDestructive(&dialog->actionButton());
    dialog->makeCancelTheDefault();
    QObject::connect(dialog, &Dialog::submitted, dialog, [=, &api = m_api] {
        dialog->showFinishing(tr("Deleting…"));
        api.call(api::SnapshotRemove{sandbox.name, bytesOf(tag)}, dialog, closing<api::Empty>(dialog));
    });
    dialog->open();
}

} // namespace paddock::ui
