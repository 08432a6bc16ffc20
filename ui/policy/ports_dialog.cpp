#include "ui/policy/ports_dialog.h"

#include "ui/client/api.h"
#include "ui/kit/notice.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/policy/parts.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDesktopServices>
#include <QIntValidator>
#include <QLineEdit>
#include <QPushButton>
#include <QUrl>

namespace paddock::ui {

PortsDialog::PortsDialog(Api& api, QJsonValue sandbox, QWidget* parent)
    : Dialog(tr("Ports of %1").arg(shown(sandbox)), tr("Open"), parent), m_api(api),
      m_sandbox(std::move(sandbox)),
      m_rows(new CellRows({{tr("Port"), 7}, {tr("Program"), 14}, {tr("State")}}, this)),
      m_table(new Table(m_rows, tr("Ports in use"))), m_direction(new QComboBox), m_port(new QLineEdit),
      m_hostPort(new QLineEdit), m_scope(makeScopeBox()),
      m_warning(new Paragraph({}, theme::Font::Body, theme::Color::Muted)), m_problem(new Notice)
{
    renameCancel(*this, tr("Done"));
    m_table->setEmptyText(tr("Loading…"));
    m_table->setFixedHeight(10 * fontMetrics().height());
    m_visit = new QPushButton(tr("Visit"));
    m_close = new QPushButton(tr("Close port"));
    auto* buttons = new QHBoxLayout;
    for (auto* button : {m_visit, m_close}) {
        button->setAutoDefault(false);
        buttons->addWidget(button);
    }
    buttons->addStretch();
    body().addWidget(m_table);
    body().addLayout(buttons);
    body().addWidget(makeRule(Qt::Horizontal));
    addForm();

    connect(m_table->selectionModel(), &QItemSelectionModel::currentChanged, this, [this] {
        if (!bringsIn() && current().contains("process"))
            m_port->setText(QString::number(current().value("port").toInt()));
        refreshControls();
    });
    connect(m_visit, &QPushButton::clicked, this,
            [this] { QDesktopServices::openUrl(QUrl(current().value("url").toString())); });
    connect(m_close, &QPushButton::clicked, this, &PortsDialog::closeCurrent);
    connect(this, &Dialog::submitted, this, &PortsDialog::submit);
    refreshControls();
}

void PortsDialog::addForm()
{
    m_direction->setAccessibleName(tr("Direction"));
    m_direction->addItems({tr("Open a port of the sandbox on this computer"),
                           tr("Let the sandbox use a port of this computer")});
    m_port->setAccessibleName(tr("Port number"));
    m_port->setPlaceholderText(tr("Port"));
    m_hostPort->setAccessibleName(tr("On this computer"));
    m_hostPort->setPlaceholderText(tr("On this computer (optional)"));
    auto* fields = new QHBoxLayout;
    for (auto* edit : {m_port, m_hostPort}) {
        edit->setValidator(new QIntValidator(1, 65535, edit));
        fields->addWidget(edit, 1);
    }
    fields->addWidget(m_scope, 1);
    body().addWidget(m_direction);
    body().addLayout(fields);
    body().addWidget(m_warning);
    body().addWidget(m_problem);
    connect(m_direction, &QComboBox::currentIndexChanged, this, &PortsDialog::refreshControls);
    connect(m_port, &QLineEdit::textChanged, this, &PortsDialog::refreshControls);
}

void PortsDialog::setPorts(const QJsonObject& ports)
{
    using theme::Color;
    using theme::Font;
    QList<QList<Cell>> rows;
    m_entries.clear();
    const auto add = [&](const QJsonValue& entry, const QString& program, const QString& state, Color ink) {
        m_entries << entry.toObject();
        rows << QList<Cell>{{QString::number(entry["port"].toInt()), Font::Mono},
                            {program, Font::Mono},
                            {state, Font::Body, ink}};
    };
    QHash<int, QString> programs;
    for (const QJsonValue listener : ports["listening"].toArray())
        programs[listener["port"].toInt()] = shown(listener["process"]);
    QSet<int> forwarded;
    for (const QJsonValue forward : ports["forwards"].toArray()) {
        forwarded << forward["port"].toInt();
        add(forward, programs.value(forward["port"].toInt()),
            (forward["login"].toBool() ? tr("Open at localhost:%1, for a login") : tr("Open at localhost:%1"))
                .arg(forward["host_port"].toInt()),
            Color::Text);
    }
    for (const QJsonValue listener : ports["listening"].toArray())
        if (!forwarded.contains(listener["port"].toInt()))
            add(listener, shown(listener["process"]), tr("Listening, inside only"), Color::Muted);
    for (const QJsonValue hostPort : ports["host_ports"].toArray())
        add(hostPort, {},
            hostPort["grant"].isString() ? tr("Leads to this computer, by your grant")
                                         : tr("Leads to this computer, by the policy"),
            Color::Text);
    m_rows->setRows(rows);
    m_table->setEmptyText(ports.isEmpty() ? tr("The sandbox is not running.")
                                          : tr("Nothing in the sandbox is listening."));
    refreshControls();
}

bool PortsDialog::bringsIn() const
{
    return m_direction->currentIndex() == 1;
}

QJsonObject PortsDialog::current() const
{
    return m_entries.value(m_table->currentIndex().row());
}

void PortsDialog::refreshControls()
{
    const auto entry = current();
    m_visit->setEnabled(entry.contains("url"));
    m_close->setEnabled(entry.contains("url") || entry["grant"].isString());
    m_hostPort->setVisible(!bringsIn());
    m_scope->setVisible(bringsIn());
    m_warning->setText(bringsIn()
                           ? tr("What the sandbox writes to that service is real, and is not reviewed.")
                           : tr("Any program or user on this computer can then reach it."));
    m_warning->setInk(bringsIn() ? theme::Color::Bad : theme::Color::Muted);
    actionButton().setText(bringsIn() ? tr("Allow") : tr("Open"));
    actionButton().setEnabled(!m_port->text().isEmpty());
}

void PortsDialog::submit()
{
    QJsonObject params{{"sandbox", m_sandbox}, {"port", m_port->text().toInt()}};
    if (bringsIn())
        params["scope"] = m_scope->currentData().toString();
    else if (!m_hostPort->text().isEmpty())
        params["host_port"] = m_hostPort->text().toInt();
    send(bringsIn() ? "port.grant" : "port.forward", params);
}

void PortsDialog::closeCurrent()
{
    const auto entry = current();
    if (entry.contains("url"))
        send("port.close", {{"sandbox", m_sandbox}, {"host_port", entry["host_port"]}});
    else
        send("grant.revoke", {{"id", entry["grant"]}});
}

void PortsDialog::send(const QString& method, const QJsonObject& params)
{
    m_problem->hide();
    m_api.call(method, params, this, [this](const Api::Reply& reply) {
        if (!reply)
            return m_problem->complain(sentence(reply.error()));
        m_port->clear();
        m_hostPort->clear();
        emit changed();
    });
}

} // namespace paddock::ui
