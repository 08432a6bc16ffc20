#include "ui/policy/mount_dialog.h"

#include "ui/client/api.h"
#include "ui/kit/notice.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/policy/parts.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>

namespace paddock::ui {

MountDialog::MountDialog(Api& api, std::string sandbox, QWidget* parent)
    : Dialog(tr("Grant a folder or file"), tr("Grant"), parent), m_api(api), m_sandbox(std::move(sandbox)),
      m_path(new QLineEdit), m_resolved(new Paragraph({}, theme::Font::Mono)),
      m_risk(new Paragraph({}, theme::Font::Body, theme::Color::Muted)), m_mode(new QComboBox),
      m_scope(new QComboBox), m_warning(new Notice),
      m_confirm(new QCheckBox(tr("I understand, and grant it all the same")))
{
    m_path->setAccessibleName(tr("Path"));
    m_path->setPlaceholderText(tr("~/datasets"));
    m_mode->setAccessibleName(tr("How it is shown"));
    m_mode->addItem(tr("Read-only"), QVariant::fromValue(api::PathMode::ReadOnly));
    m_mode->addItem(tr("As a copy it can change"), QVariant::fromValue(api::PathMode::Copy));
    m_scope->setAccessibleName(tr("For how long"));
    m_scope->addItem(tr("Until it stops"), QVariant::fromValue(api::Scope::Run));
    m_scope->addItem(tr("For 1 hour"), QVariant::fromValue(api::Scope::Hour));
    m_scope->addItem(tr("Always in this project"), QVariant::fromValue(api::Scope::Project));

    auto* where = new QHBoxLayout;
    where->addWidget(m_path, 1);
    where->addWidget(makeChooser(tr("Folder…"), true));
    where->addWidget(makeChooser(tr("File…"), false));
    auto* how = new QHBoxLayout;
    how->addWidget(m_mode, 1);
    how->addWidget(m_scope, 1);
    body().addLayout(where);
    body().addWidget(m_resolved);
    body().addWidget(m_risk);
    body().addLayout(how);
    body().addWidget(m_warning);
    body().addWidget(m_confirm);
    present({}, {});
    m_path->setFocus();

    m_typing.setSingleShot(true);
    m_typing.setInterval(200);
    connect(&m_typing, &QTimer::timeout, this, &MountDialog::inspect);
    connect(m_path, &QLineEdit::textChanged, this, [this] {
        m_calls = std::make_unique<QObject>();
        present({}, {});
        m_typing.start();
    });
    connect(m_confirm, &QCheckBox::toggled, &actionButton(), &QPushButton::setEnabled);
    connect(this, &Dialog::submitted, this, &MountDialog::grant);
}

QPushButton* MountDialog::makeChooser(const QString& title, bool folder)
{
    auto* button = new QPushButton(title);
    button->setAutoDefault(false);
    connect(button, &QPushButton::clicked, this, [this, folder] {
        auto* chooser = new QFileDialog(this, windowTitle(), QDir::homePath());
        chooser->setAttribute(Qt::WA_DeleteOnClose);
        chooser->setFileMode(folder ? QFileDialog::Directory : QFileDialog::ExistingFile);
        connect(chooser, &QFileDialog::fileSelected, m_path, &QLineEdit::setText);
        chooser->open();
    });
    return button;
}

void MountDialog::inspect()
{
    if (m_path->text().isEmpty())
        return;
    m_api.call(api::PathInspect{.sandbox = m_sandbox, .path = m_path->text().toStdString()}, m_calls.get(),
               [this](const auto& reply) {
                   present(reply.value_or(api::PathInspect::Reply()),
                           reply ? QString() : sentence(reply.error()));
               });
}

void MountDialog::present(const api::PathInspect::Reply& found, const QString& problem)
{
    m_resolvedPath = found.path;
    const bool warns = !found.confirmation.empty();
    QStringList lines{shown(found.risk)};
    for (const auto& folder : found.hidden)
        lines << tr("%1 stays hidden.").arg(shownPath(folder));
    m_resolved->setText(shown(found.path));
    m_resolved->setVisible(!found.path.empty());
    m_risk->setText(!found.path.empty() ? lines.join(' ')
                    : problem.isEmpty() ? tr("It appears in the running sandbox at once.")
                                        : problem);
    const bool readOnlyAlone = found.modes.size() == 1;
    if (readOnlyAlone)
        m_mode->setCurrentIndex(0);
    m_mode->setEnabled(!readOnlyAlone);
    warns ? m_warning->complain(shown(found.confirmation)) : m_warning->hide();
    m_confirm->setChecked(false);
    m_confirm->setVisible(warns);
    actionButton().setEnabled(!found.path.empty() && !warns);
}

void MountDialog::grant()
{
    showBusy(tr("Mounting…"));
    m_api.call(api::PathGrant{.sandbox = m_sandbox,
                              .path = m_resolvedPath,
                              .mode = m_mode->currentData().value<api::PathMode>(),
                              .scope = scopeIn(*m_scope),
                              .confirm = m_confirm->isChecked()},
               this, [this](const auto& reply) {
                   if (!reply)
                       return showError(reply.error());
                   emit granted(tr("The sandbox now has it at %1").arg(shown(reply->target)));
                   accept();
               });
}

} // namespace paddock::ui
