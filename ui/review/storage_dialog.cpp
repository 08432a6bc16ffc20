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
    m_api.call("storage.usage", {}, this, [this, table](const Api::Reply& reply) {
        table->setEmptyText(reply ? tr("Nothing is kept.") : QString());
        if (reply)
            present(reply->toObject());
        else
            showError(reply.error());
    });
}

void StorageDialog::present(const QJsonObject& usage)
{
    m_usage = usage;
    qint64 total = 0;
    const auto add = [&](const QString& name, const QString& kind, const QJsonValue& entry) {
        total += entry["bytes"].toInteger();
        m_rows->add({{name, theme::Font::Mono},
                     {kind, theme::Font::Body, theme::Color::Muted},
                     {shownSize(entry["bytes"].toInteger())}});
    };
    for (const QJsonValue sandbox : usage["sandboxes"].toArray())
        add(shown(sandbox["name"]), tr("A sandbox's own files"), sandbox);
    for (const QJsonValue sandbox : usage["set_aside"].toArray())
        add(shown(sandbox["name"]),
            sandbox["work"].toBool() ? tr("A removed sandbox with unexported work")
                                     : tr("A removed sandbox's files"),
            sandbox);
    for (const QJsonValue base : usage["bases"].toArray())
        add(shownPath(base["project"]),
            base["used"].toBool() ? tr("A copy that sandboxes share") : tr("A copy that nothing uses"), base);
    for (const QJsonValue removed : usage["removed"].toArray()) {
        add(shown(removed["name"]), tr("A removed sandbox's record; open it to read"), removed);
        m_rows->item(m_rows->rowCount() - 1)->setData(removed["name"].toString(), removedNameRole);
    }
    m_total->setText(tr("%1 in all, of which %2 can be freed without loss.")
                         .arg(shownSize(total), shownSize(usage["reclaimable"].toInteger())));
    m_days->setValue(usage["keep_days"].toInt());
    m_all->setEnabled(!usage["removed"].toArray().isEmpty());
    nameAction();
}

void StorageDialog::nameAction()
{
    const bool newPeriod = m_usage.value("keep_days") != m_days->value();
    actionButton().setText(newPeriod ? tr("Save and free space") : tr("Free space"));
    actionButton().setEnabled(!m_usage.isEmpty() && (newPeriod || m_all->isChecked() ||
                                                     m_usage.value("reclaimable").toInteger() > 0));
}

void StorageDialog::submit()
{
    // Without the stored period, the field's 0 would delete every record.
    if (m_usage.isEmpty())
        return reject();
    showFinishing(tr("Freeing space…"));
    m_api.call("storage.keep", {{"days", m_days->value()}}, this, [this](const Api::Reply& kept) {
        if (!kept)
            return showError(kept.error());
        m_api.call(
            "storage.collect", {{"all", m_all->isChecked()}}, this,
            [this](const Api::Reply& collected) { collected ? accept() : showError(collected.error()); });
    });
}

} // namespace paddock::ui
