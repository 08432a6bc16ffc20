#include "ui/policy/ports_bar.h"

#include "ui/client/api.h"
#include "ui/kit/theme.h"
#include "ui/kit/wording.h"
#include "ui/policy/ports_dialog.h"

#include <QBoxLayout>
#include <QDesktopServices>
#include <QPushButton>
#include <QUrl>

namespace paddock::ui {
namespace {

QJsonObject entryForPort(const QJsonValue& list, int port)
{
    for (const QJsonValue entry : list.toArray())
        if (entry["port"].toInt() == port)
            return entry.toObject();
    return {};
}

} // namespace

PortsBar::PortsBar(Api& api, QWidget* parent) : QWidget(parent), m_api(api), m_offer(new QPushButton)
{
    auto* all = new QPushButton(tr("Ports…"));
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(0, 0, theme::space(5), 0);
    layout->setSpacing(theme::space(3));
    for (auto* button : {m_offer, all}) {
        theme::makeLink(button);
        button->setFocusPolicy(Qt::TabFocus);
        layout->addWidget(button);
    }
    m_offer->hide();
    hide();

    m_clock.setInterval(1500);
    connect(&m_clock, &QTimer::timeout, this, &PortsBar::reload);
    connect(m_offer, &QPushButton::clicked, this, &PortsBar::useOffer);
    connect(all, &QPushButton::clicked, this, &PortsBar::openDialog);
}

void PortsBar::setSandbox(const QJsonObject& sandbox)
{
    const bool running = sandbox["state"] == "running";
    if (std::exchange(m_sandbox, sandbox["name"]) != sandbox["name"] || !running)
        present({});
    setVisible(running);
}

void PortsBar::showEvent(QShowEvent*)
{
    m_clock.start();
    reload();
}

void PortsBar::hideEvent(QHideEvent*)
{
    m_clock.stop();
}

void PortsBar::reload()
{
    if (std::exchange(m_asking, true))
        return;
    m_api.call("port.list", {{"sandbox", m_sandbox}}, this,
               [this, name = m_sandbox](const Api::Reply& reply) {
                   m_asking = false;
                   if (reply && name == m_sandbox)
                       present(reply->toObject());
               });
}

void PortsBar::present(const QJsonObject& ports)
{
    const auto before = std::exchange(m_ports, ports);
    if (before == ports)
        return;
    // Of those that are new, the lowest: servers tend to have their helpers on higher ports.
    const auto listening = ports["listening"].toArray();
    if (entryForPort(listening, m_offered).isEmpty())
        m_offered = listening.at(0)["port"].toInt();
    for (const QJsonValue listener : listening) {
        if (entryForPort(before["listening"], listener["port"].toInt()).isEmpty()) {
            m_offered = listener["port"].toInt();
            break;
        }
    }
    const auto forward = entryForPort(ports["forwards"], m_offered);
    m_offer->setText(forward.isEmpty() ? tr("Open port %1").arg(m_offered)
                                       : tr("Visit localhost:%1").arg(forward["host_port"].toInt()));
    m_offer->setToolTip(plainToolTip(
        forward.isEmpty()
            ? tr("%1 is listening in the sandbox. This opens its port on your computer's localhost.")
                  .arg(shown(entryForPort(listening, m_offered).value("process")))
            : tr("Opens the sandbox's page in your browser.")));
    m_offer->setVisible(m_offered != 0);
    emit listed(ports);
}

void PortsBar::useOffer()
{
    if (const auto forward = entryForPort(m_ports.value("forwards"), m_offered); !forward.isEmpty()) {
        QDesktopServices::openUrl(QUrl(forward["url"].toString()));
        return;
    }
    m_api.call("port.forward", {{"sandbox", m_sandbox}, {"port", m_offered}}, this,
               [this](const Api::Reply& reply) {
                   if (reply)
                       reload();
                   else
                       openDialog()->showError(reply.error());
               });
}

PortsDialog* PortsBar::openDialog()
{
    auto* dialog = new PortsDialog(m_api, m_sandbox, window());
    if (!m_ports.isEmpty())
        dialog->setPorts(m_ports);
    connect(this, &PortsBar::listed, dialog, &PortsDialog::setPorts);
    connect(dialog, &PortsDialog::changed, this, &PortsBar::reload);
    dialog->open();
    return dialog;
}

} // namespace paddock::ui
