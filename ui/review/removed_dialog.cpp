#include "ui/review/removed_dialog.h"

#include "ui/client/api.h"
#include "ui/kit/cell_rows.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/review/storage_dialog.h"

#include <QBoxLayout>
#include <QDateTime>
#include <QPushButton>

namespace paddock::ui {

RemovedDialog::RemovedDialog(Api& api, QWidget* parent)
    : Dialog(tr("Removed sandboxes"), tr("Recover"), parent), m_api(api),
      m_rows(new CellRows({{tr("Name")}, {tr("Project")}, {tr("Work"), 13}, {tr("Kept until"), 13}}, this)),
      m_table(new Table(m_rows, tr("Removed sandboxes"))),
      m_terms(new Paragraph({}, theme::Font::Body, theme::Color::Muted)),
      m_purge(new QPushButton(tr("Delete for good…")))
{
    m_table->setEmptyText(tr("Measuring…"));
    m_table->setFixedHeight(13 * fontMetrics().height());
    auto* storage = new QPushButton(tr("Disk use…"));
    auto* others = new QHBoxLayout;
    for (auto* button : {m_purge, storage}) {
        button->setAutoDefault(false);
        others->addWidget(button);
    }
    others->addStretch();
    body().addWidget(m_table);
    body().addWidget(m_terms);
    body().addLayout(others);
    cancelButton().setText(tr("Close"));
    offerActions();

    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            &RemovedDialog::offerActions);
    connect(this, &Dialog::submitted, this, [this] {
        if (const auto* sandbox = chosen()) {
            showFinishing(tr("Recovering…"));
            recover(*sandbox, 1);
        }
    });
    connect(m_purge, &QPushButton::clicked, this, &RemovedDialog::askToPurge);
    connect(storage, &QPushButton::clicked, this, [this] {
        auto* dialog = new StorageDialog(m_api, this);
        connect(dialog, &QDialog::accepted, this, &RemovedDialog::load);
        dialog->open();
    });
    load();
}

void RemovedDialog::load()
{
    m_api.call(api::SandboxRemoved{}, this, [this](const Result<api::SandboxRemoved::Reply>& reply) {
        m_table->setEmptyText(reply ? tr("There is no removed sandbox to bring back.") : QString());
        if (reply)
            present(*reply);
        else
            showError(reply.error());
    });
}

void RemovedDialog::present(const api::SandboxRemoved::Reply& removed)
{
    m_rows->setRowCount(0);
    m_sandboxes = removed.sandboxes;
    for (const auto& sandbox : m_sandboxes) {
        const bool hasWork = sandbox.work;
        m_rows->add(
            {{shown(sandbox.name)},
             {shownPath(sandbox.project), theme::Font::Mono, theme::Color::Muted},
             {hasWork ? tr("Not exported") : tr("None left"), theme::Font::Body,
              hasWork ? theme::Color::Text : theme::Color::Muted},
             {QLocale().toString(QDateTime::fromMSecsSinceEpoch(sandbox.expires.ms), tr("d MMM, HH:mm"))}});
    }
    m_terms->setText(
        tr("Each is kept for seven days. They take %1; past %2, those with no work left go earlier.")
            .arg(shownSize(static_cast<qint64>(removed.bytes)),
                 shownSize(static_cast<qint64>(removed.limit))));
    m_table->setCurrentIndex(m_rows->index(0, 0));
    offerActions();
}

const api::RemovedSandbox* RemovedDialog::chosen() const
{
    const int row = m_table->currentIndex().row();
    return row >= 0 && row < std::ssize(m_sandboxes) ? &m_sandboxes[row] : nullptr;
}

void RemovedDialog::offerActions()
{
    for (auto* button : {&actionButton(), m_purge})
        button->setEnabled(chosen() != nullptr);
}

void RemovedDialog::recover(const api::RemovedSandbox& sandbox, int attempt)
{
    constexpr int longestStem = 56;
    const auto name =
        attempt == 1 ? std::string() : sandbox.name.substr(0, longestStem) + '-' + std::to_string(attempt);
    m_api.call(api::SandboxRecover{sandbox.id, name}, this, [=, this](const Result<api::Sandbox>& reply) {
        if (!reply && reply.error().code() == Error::Code::Exists)
            return recover(sandbox, attempt + 1);
        if (!reply)
            return showError(reply.error());
        emit recovered(wireOf(reply->name));
        accept();
    });
}

void RemovedDialog::askToPurge()
{
    if (!chosen())
        return;
    const api::RemovedSandbox sandbox = *chosen();
    auto* dialog = new Dialog(tr("Delete %1 for good?").arg(shown(sandbox.name)), tr("Delete"), this);
    dialog->body().addWidget(new Paragraph(
        sandbox.work ? tr("It has work that was not exported, which will be lost. This cannot be undone.")
                     : tr("Its files, home and snapshots will be deleted. This cannot be undone.")));
    theme::makeDestructive(&dialog->actionButton());
    dialog->makeCancelTheDefault();
    connect(dialog, &QDialog::accepted, this, &RemovedDialog::load);
    connect(dialog, &Dialog::submitted, dialog, [this, dialog, id = sandbox.id] {
        dialog->showFinishing(tr("Deleting…"));
        m_api.call(api::SandboxRemove{.sandbox = id, .purge = true}, dialog,
                   [dialog](const Result<api::SandboxRemove::Reply>& reply) {
                       reply ? dialog->accept() : dialog->showError(reply.error());
                   });
    });
    dialog->open();
}

} // namespace paddock::ui
