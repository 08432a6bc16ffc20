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

PortsDialog::PortsDialog(Api& api, std::string sandbox, QWidget* parent)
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
        if (const auto port = current().listening; port && !bringsIn())
            m_port->setText(QString::number(*port));
        refreshControls();
    });
    connect(m_visit, &QPushButton::clicked, this, [this] {
        if (const auto forward = current().forward)
            QDesktopServices::openUrl(QUrl(wireOf(forward->url)));
    });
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

void PortsDialog::setPorts(const std::optional<api::PortList::Reply>& listed)
{
    const auto ports = listed.value_or(api::PortList::Reply());
    using theme::Color;
    using theme::Font;
    QList<QList<Cell>> rows;
    m_entries.clear();
    const auto add = [&](int port, const Entry& entry, const QString& program, const QString& state,
                         Color ink) {
        m_entries << entry;
        rows << QList<Cell>{
            {QString::number(port), Font::Mono}, {program, Font::Mono}, {state, Font::Body, ink}};
    };
    QHash<int, QString> programs;
    for (const auto& listener : ports.listening)
        programs[listener.port] = shown(listener.process);
    QSet<int> forwarded;
    for (const auto& forward : ports.forwards) {
        forwarded << forward.port;
        add(forward.port, {.forward = forward}, programs.value(forward.port),
            (forward.login ? tr("Open at localhost:%1, for a login") : tr("Open at localhost:%1"))
                .arg(forward.hostPort),
            Color::Text);
    }
    for (const auto& listener : ports.listening)
        if (!forwarded.contains(listener.port))
            add(listener.port, {.listening = listener.port}, shown(listener.process),
                tr("Listening, inside only"), Color::Muted);
    for (const auto& hostPort : ports.hostPorts)
        add(hostPort.port, {.grant = hostPort.grant}, {},
            !hostPort.grant.empty() ? tr("Leads to this computer, by your grant")
                                    : tr("Leads to this computer, by the policy"),
            Color::Text);
    m_rows->setRows(rows);
    m_table->setEmptyText(!listed ? tr("The sandbox is not running.")
                                  : tr("Nothing in the sandbox is listening."));
    refreshControls();
}

bool PortsDialog::bringsIn() const
{
    return m_direction->currentIndex() == 1;
}

PortsDialog::Entry PortsDialog::current() const
{
    return m_entries.value(m_table->currentIndex().row());
}

void PortsDialog::refreshControls()
{
    const auto entry = current();
    m_visit->setEnabled(entry.forward.has_value());
    m_close->setEnabled(entry.forward || !entry.grant.empty());
    m_hostPort->setVisible(!bringsIn());
    m_scope->setVisible(bringsIn());
    m_warning->setText(bringsIn()
                           ? tr("What the sandbox writes to that service is real, and is not reviewed.")
                           : tr("Any program or user on this computer can then reach it."));
    m_warning->setInk(bringsIn() ? theme::Color::Bad : theme::Color::Muted);
    actionButton().setText(bringsIn() ? tr("Allow") : tr("Open"));
    actionButton().setEnabled(!m_port->text().isEmpty());
}

template <typename M>
void PortsDialog::send(const M& params)
{
    m_problem->hide();
    m_api.call(params, this, [this](const auto& reply) {
        if (!reply)
            return m_problem->complain(sentence(reply.error()));
        m_port->clear();
        m_hostPort->clear();
        emit changed();
    });
}

void PortsDialog::submit()
{
    // A number that is too large reads as 0, which the daemon refuses.
    const std::uint16_t port = m_port->text().toUShort();
    if (bringsIn())
        return send(api::PortGrant{.sandbox = m_sandbox, .port = port, .scope = scopeIn(*m_scope)});
    api::PortForward params{.sandbox = m_sandbox, .port = port};
    if (!m_hostPort->text().isEmpty())
        params.hostPort = m_hostPort->text().toUShort();
    send(params);
}

void PortsDialog::closeCurrent()
{
    if (const auto entry = current(); entry.forward)
        send(api::PortClose{.sandbox = m_sandbox, .hostPort = entry.forward->hostPort});
    else
        send(api::GrantRevoke{entry.grant});
}

} // namespace paddock::ui
