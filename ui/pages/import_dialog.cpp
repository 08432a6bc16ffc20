#include "ui/pages/import_dialog.h"

#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"
#include "ui/pages/forms.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>

namespace paddock::ui {

ImportDialog::ImportDialog(Launcher& launcher, const QString& project, QWidget* parent)
    : Dialog(tr("Import settings"), tr("Write paddock.toml"), parent), m_launcher(launcher),
      m_project(bytesOf(project)), m_file(&addFileRow(addForm(*this), tr("File"), FileUse::Open)),
      m_machineMounts(new QCheckBox(tr("Also take the folders of my machine that it names")))
{
    m_file->setPlaceholderText(tr("The first that is found"));
    body().addWidget(m_machineMounts);
    m_preview = &addPolicyPreview(*this);
    connect(m_file, &QLineEdit::textChanged, this, &ImportDialog::preview);
    connect(m_machineMounts, &QCheckBox::toggled, this, &ImportDialog::preview);
    connect(this, &Dialog::submitted, this, [this] {
        showFinishing(tr("Writing…"));
        m_launcher.call(m_project, params(false), this, closeOrComplain(*this));
    });
    preview();
}

api::PolicyImport ImportDialog::params(bool dryRun) const
{
    return {.file = bytesOf(m_file->text()), .machineMounts = m_machineMounts->isChecked(), .dryRun = dryRun};
}

void ImportDialog::preview()
{
    actionButton().setEnabled(false);
    m_launcher.call(m_project, params(true), this, [this, mine = ++m_previews](const auto& reply) {
        if (mine != m_previews)
            return;
        if (!reply)
            return m_preview->setPlainText(sentence(reply.error()));
        QStringList lines{tr("From %1").arg(shownPath(reply->file)), {}};
        lines << shownLines(reply->text);
        for (const auto& item : reply->leftOut)
            lines << tr("Left out %1: %2").arg(shown(item.key), shown(item.reason));
        m_preview->setPlainText(lines.join('\n'));
        actionButton().setEnabled(true);
    });
}

} // namespace paddock::ui
