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
        showFinishing(tr("Recovering…"));
        recover(chosen(), 1);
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
    m_api.call("sandbox.removed", {}, this, [this](const Api::Reply& reply) {
        m_table->setEmptyText(reply ? tr("There is no removed sandbox to bring back.") : QString());
        if (reply)
            present(reply->toObject());
        else
            showError(reply.error());
    });
}

void RemovedDialog::present(const QJsonObject& removed)
{
    m_rows->setRowCount(0);
    m_sandboxes = removed["sandboxes"].toArray();
    for (const QJsonValue sandbox : std::as_const(m_sandboxes)) {
        const bool hasWork = sandbox["work"].toBool();
        m_rows->add({{shown(sandbox["name"])},
                     {shownPath(sandbox["project"]), theme::Font::Mono, theme::Color::Muted},
                     {hasWork ? tr("Not exported") : tr("None left"), theme::Font::Body,
                      hasWork ? theme::Color::Text : theme::Color::Muted},
                     {QLocale().toString(QDateTime::fromMSecsSinceEpoch(timeOf(sandbox["expires"])),
                                         tr("d MMM, HH:mm"))}});
    }
    m_terms->setText(
        tr("Each is kept for seven days. They take %1; past %2, those with no work left go earlier.")
            .arg(shownSize(removed["bytes"].toInteger()), shownSize(removed["limit"].toInteger())));
    m_table->setCurrentIndex(m_rows->index(0, 0));
    offerActions();
}

QJsonObject RemovedDialog::chosen() const
{
    return m_sandboxes.at(m_table->currentIndex().row()).toObject();
}

void RemovedDialog::offerActions()
{
    for (auto* button : {&actionButton(), m_purge})
        button->setEnabled(!chosen().isEmpty());
}

void RemovedDialog::recover(const QJsonObject& sandbox, int attempt)
{
    constexpr int longestStem = 56;
    const QString name = attempt == 1
                             ? QString()
                             : sandbox["name"].toString().left(longestStem) + '-' + QString::number(attempt);
    m_api.call("sandbox.recover", {{"sandbox", sandbox["id"]}, {"name", name}}, this,
               [=, this](const Api::Reply& reply) {
                   if (!reply && reply.error().code() == Error::Code::Exists)
                       return recover(sandbox, attempt + 1);
                   if (!reply)
                       return showError(reply.error());
                   emit recovered((*reply)["name"].toString());
                   accept();
               });
}

void RemovedDialog::askToPurge()
{
    const QJsonObject sandbox = chosen();
    auto* dialog = new Dialog(tr("Delete %1 for good?").arg(shown(sandbox["name"])), tr("Delete"), this);
    dialog->body().addWidget(new Paragraph(
        sandbox["work"].toBool()
            ? tr("It has work that was not exported, which will be lost. This cannot be undone.")
            : tr("Its files, home and snapshots will be deleted. This cannot be undone.")));
    theme::makeDestructive(&dialog->actionButton());
    dialog->makeCancelTheDefault();
    connect(dialog, &QDialog::accepted, this, &RemovedDialog::load);
    connect(dialog, &Dialog::submitted, dialog, [this, dialog, id = sandbox["id"]] {
        dialog->showFinishing(tr("Deleting…"));
        m_api.call("sandbox.remove", {{"sandbox", id}, {"purge", true}}, dialog,
                   [dialog](const Api::Reply& reply) {
                       reply ? dialog->accept() : dialog->showError(reply.error());
                   });
    });
    dialog->open();
}

} // namespace paddock::ui
