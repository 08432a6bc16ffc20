#include "ui/review/storage_dialog.h"

#include "ui/activity/history_view.h"
#include "ui/kit/cell_rows.h"
#include "ui/kit/label.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QPushButton>
#include <QSpinBox>

namespace paddock::ui {
namespace {

constexpr int removedNameRole = Cell::role + 1;

} // namespace

StorageDialog::StorageDialog(Api& api, QWidget* parent)
    : Dialog(tr("Disk use"), tr("Free space"), parent), m_api(api),
      m_rows(new CellRows({{tr("Name")}, {tr("What it is")}, {tr("Size"), 8, Qt::AlignRight}}, this)),
      m_total(new Label), m_days(new QSpinBox),
      m_all(
          new QCheckBox(tr("Also delete every removed sandbox without unexported work now, and its record")))
{
    auto* table = new Table(m_rows, tr("What takes space"));
    table->setEmptyText(tr("Measuring…"));
    table->setFixedHeight(13 * fontMetrics().height());

    connect(table, &Table::activated, this, [this](const QModelIndex& index) {
        if (const auto name = index.siblingAtColumn(0).data(removedNameRole).toString(); !name.isEmpty())
            openHistoryWindow(m_api, name, this);
    });
    m_days->setRange(0, 3650);
    m_days->setSuffix(tr(" days"));
    m_days->setAccessibleName(tr("Keep a removed sandbox's record and last diff for"));
    auto* keep = new QHBoxLayout;
    keep->addWidget(new Label(m_days->accessibleName()));
    keep->addWidget(m_days);
    keep->addStretch();
    body().addWidget(table);
    body().addWidget(m_total);
    body().addLayout(keep);
    body().addWidget(m_all);

    actionButton().setEnabled(false);
    connect(m_days, &QSpinBox::valueChanged, this, &StorageDialog::nameAction);
    connect(m_all, &QCheckBox::toggled, this, &StorageDialog::nameAction);
    connect(this, &Dialog::submitted, this, &StorageDialog::submit);
    m_api.call(api::StorageUsage{}, this, [this, table](const Result<api::StorageUsage::Reply>& reply) {
        table->setEmptyText(reply ? tr("Nothing is kept.") : QString());
        if (reply)
            present(*reply);
        else
            showError(reply.error());
    });
}

void StorageDialog::present(const api::StorageUsage::Reply& usage)
{
    m_usage = usage;
    qint64 total = 0;
    const auto add = [&](const QString& name, const QString& kind, const auto& entry) {
        total += static_cast<qint64>(entry.bytes);
        m_rows->add({{name, theme::Font::Mono},
                     {kind, theme::Font::Body, theme::Color::Muted},
                     {shownSize(static_cast<qint64>(entry.bytes))}});
    };
    for (const auto& sandbox : usage.sandboxes)
        add(shown(sandbox.name), tr("A sandbox's own files"), sandbox);
    for (const auto& sandbox : usage.setAside)
        add(shown(sandbox.name),
            sandbox.work ? tr("A removed sandbox with unexported work") : tr("A removed sandbox's files"),
            sandbox);
    for (const auto& base : usage.bases)
        add(shownPath(base.project),
            base.used ? tr("A copy that sandboxes share") : tr("A copy that nothing uses"), base);
    for (const auto& removed : usage.removed) {
        add(shown(removed.name), tr("A removed sandbox's record; open it to read"), removed);
        m_rows->item(m_rows->rowCount() - 1)->setData(wireOf(removed.name), removedNameRole);
    }
    m_total->setText(tr("%1 in all, of which %2 can be freed without loss.")
                         .arg(shownSize(total), shownSize(static_cast<qint64>(usage.reclaimable))));
    m_days->setValue(usage.keepDays);
    m_all->setEnabled(!usage.removed.empty());
    nameAction();
}

void StorageDialog::nameAction()
{
    const bool newPeriod = !m_usage || m_usage->keepDays != m_days->value();
    actionButton().setText(newPeriod ? tr("Save and free space") : tr("Free space"));
    actionButton().setEnabled(m_usage && (newPeriod || m_all->isChecked() || m_usage->reclaimable > 0));
}

void StorageDialog::submit()
{
    // Without the stored period, the field's 0 would delete every record.
    if (!m_usage)
        return reject();
    showFinishing(tr("Freeing space…"));
    m_api.call(api::StorageKeep{m_days->value()}, this, [this](const Result<api::Empty>& kept) {
        if (!kept)
            return showError(kept.error());
        m_api.call(api::StorageCollect{m_all->isChecked()}, this,
                   [this](const Result<api::StorageCollect::Reply>& collected) {
                       collected ? accept() : showError(collected.error());
                   });
    });
}

} // namespace paddock::ui
