#include "ui/policy/proposal_dialog.h"

#include "ui/client/api.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/policy/parts.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QPushButton>

namespace paddock::ui {

ProposalDialog::ProposalDialog(Api& api, std::string sandbox, QWidget* parent)
    : Dialog(tr("Proposed rules"), tr("Allow for this project"), parent), m_api(api),
      m_sandbox(std::move(sandbox)),
      m_rows(new CellRows({{tr("Host")}, {tr("Program"), 14}, {tr("Times"), 7, Qt::AlignRight}}, this)),
      m_table(new Table(m_rows, tr("Hosts to allow")))
{
    m_leaveOut = new QPushButton(tr("Leave out"));
    m_copy = new QPushButton(tr("Copy for paddock.toml"));
    auto* buttons = new QHBoxLayout;
    for (auto* button : {m_leaveOut, m_copy}) {
        button->setAutoDefault(false);
        buttons->addWidget(button);
    }
    buttons->addStretch();
    m_table->setEmptyText(tr("Reading its record…"));
    m_table->setFixedHeight(13 * fontMetrics().height());
    body().addWidget(new Paragraph(tr("It reached these hosts without a rule in the policy. The agent chose "
                                      "them, so leave out any that you do not know."),
                                   theme::Font::Body, theme::Color::Muted));
    body().addWidget(m_table);
    body().addLayout(buttons);
    makeCancelTheDefault();
    present();

    connect(m_leaveOut, &QPushButton::clicked, this, [this] {
        if (const int row = m_table->currentIndex().row(); row >= 0 && row < std::ssize(m_hosts))
            m_hosts.erase(m_hosts.begin() + row);
        present();
    });
    connect(m_copy, &QPushButton::clicked, this, &ProposalDialog::copy);
    connect(this, &Dialog::submitted, this, [this] {
        showBusy({});
        allowFrom(0);
    });
    m_api.call(api::NetworkPropose{m_sandbox}, this, [this](const auto& reply) {
        m_table->setEmptyText(reply ? tr("There is no host to add.") : QString());
        if (!reply)
            return showError(reply.error());
        m_hosts = reply->hosts;
        present();
    });
}

void ProposalDialog::present()
{
    QList<QList<Cell>> rows;
    for (const auto& host : m_hosts) {
        QStringList programs;
        for (const auto& process : host.processes)
            programs << shown(process);
        rows << QList<Cell>{
            {host.isPrivate ? tr("%1 (private address)").arg(shown(host.host)) : shown(host.host)},
            {programs.join(", "), theme::Font::Mono, theme::Color::Muted},
            {QString::number(host.connections)}};
    }
    m_rows->setRows(rows);
    if (!m_table->currentIndex().isValid())
        m_table->setCurrentIndex(m_rows->index(0, 0));
    for (auto* button : {m_leaveOut, m_copy, &actionButton()})
        button->setEnabled(!rows.isEmpty());
}

void ProposalDialog::copy() const
{
    QString toml = "[network]\ndefault = \"ask\"\n";
    for (const bool isPrivate : {false, true}) {
        QString lines;
        for (const auto& host : m_hosts)
            if (host.isPrivate == isPrivate)
                lines += "    \"" + wireOf(host.host) + "\",\n";
        if (!lines.isEmpty())
            toml += (isPrivate ? "allow_private = [\n" : "allow = [\n") + lines + "]\n";
    }
    QGuiApplication::clipboard()->setText(toml);
}

void ProposalDialog::allowFrom(std::size_t index)
{
    if (index >= m_hosts.size())
        return accept();
    const auto& host = m_hosts.at(index);
    m_api.call(api::NetworkAllow{{.sandbox = m_sandbox,
                                  .host = host.host,
                                  .scope = api::Scope::Project,
                                  .isPrivate = host.isPrivate}},
               this,
               [this, index](const auto& reply) { reply ? allowFrom(index + 1) : showError(reply.error()); });
}

} // namespace paddock::ui
