#include "ui/policy/presets_dialog.h"

#include "ui/client/api.h"
#include "ui/client/caller.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/policy/parts.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QPushButton>

namespace paddock::ui {

PresetsDialog::PresetsDialog(Api& api, const std::string& project, QWidget* parent)
    : Dialog(tr("Presets"), tr("Copy for paddock.toml"), parent),
      m_rows(new CellRows({{tr("Preset"), 11}, {tr("Hosts")}}, this)),
      m_table(new Table(m_rows, tr("Known presets"))), m_details(new Paragraph)
{
    renameCancel(*this, tr("Done"));
    m_table->setEmptyText(tr("Reading your tools' settings…"));
    m_table->setFixedHeight(15 * fontMetrics().height());
    m_details->setMinimumHeight(6 * fontMetrics().height());
    body().addWidget(m_table);
    body().addWidget(m_details);
    actionButton().setEnabled(false);

    connect(m_table->selectionModel(), &QItemSelectionModel::currentChanged, this,
            &PresetsDialog::describeCurrent);
    connect(this, &Dialog::submitted, this, [this] {
        QGuiApplication::clipboard()->setText("[network]\npresets = [\"" + wireOf(current().name) + "\"]\n");
        accept();
    });
    (new Caller(this))->withContext(project, this, [this, &api](const api::Context& context) {
        api.call(api::NetworkPresets{context}, this, [this](const auto& reply) {
            m_table->setEmptyText({});
            reply ? present(*reply) : showError(reply.error());
        });
    });
}

void PresetsDialog::present(const api::NetworkPresets::Reply& presets)
{
    m_presets = presets;
    QList<QList<Cell>> rows;
    for (const auto& preset : presets) {
        QStringList hosts;
        for (const auto& host : preset.hosts)
            hosts << shown(host.host);
        rows << QList<Cell>{{shown(preset.name), theme::Font::Mono},
                            hosts.isEmpty() ? Cell{tr("None found"), theme::Font::Body, theme::Color::Muted}
                                            : Cell{hosts.join(", ")}};
    }
    m_rows->setRows(rows);
    m_table->setCurrentIndex(m_rows->index(0, 0));
}

api::NetworkPresets::Preset PresetsDialog::current() const
{
    const auto row = static_cast<std::size_t>(m_table->currentIndex().row());
    return row < m_presets.size() ? m_presets[row] : api::NetworkPresets::Preset();
}

void PresetsDialog::describeCurrent()
{
    const auto preset = current();
    QStringList hosts;
    for (const auto& host : preset.hosts)
        hosts << (!host.from.empty() ? tr("%1 (from %2)").arg(shown(host.host), shownPath(host.from))
                                     : shown(host.host));
    QStringList lines{sentence(preset.summary), hosts.join(", ")};
    for (const auto& notice : preset.notices)
        lines << sentence(notice);
    lines.removeAll(QString());
    m_details->setText(lines.join('\n'));
    actionButton().setEnabled(!preset.name.empty());
}

} // namespace paddock::ui
