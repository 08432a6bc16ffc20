#include "ui/policy/ports_bar.h"

#include "ui/client/api.h"
#include "ui/kit/theme.h"
#include "ui/kit/wording.h"
#include "ui/policy/ports_dialog.h"

#include <QBoxLayout>
#include <QDesktopServices>
#include <QPushButton>
#include <QRegularExpression>
#include <QUrl>
#include <algorithm>

namespace paddock::ui {
namespace {

template <typename Entry>
const Entry* entryForPort(const std::vector<Entry>& list, std::uint16_t port)
{
    const auto found = std::ranges::find(list, port, &Entry::port);
    return found == list.end() ? nullptr : &*found;
}

/// An agent's own program listens for its parts, as Codex does. That is no page for the user, unless a
/// login or the user has opened the port.
api::PortList::Reply withoutAgents(api::PortList::Reply ports, const std::string& agent)
{
    std::erase_if(ports.listening, [&](const api::PortList::Listener& listener) {
        const auto words = wireOf(listener.process).split(QRegularExpression("[-_.]"));
        return !agent.empty() && words.contains(wireOf(agent)) &&
               !entryForPort(ports.forwards, listener.port);
    });
    return ports;
}

/// Of those that are new, the lowest: servers tend to have their helpers on higher ports. 0 for none.
std::uint16_t portToOffer(const api::PortList::Reply& before, const api::PortList::Reply& now,
                          std::uint16_t offered)
{
    for (const auto& listener : now.listening)
        if (!entryForPort(before.listening, listener.port))
            return listener.port;
    if (entryForPort(now.listening, offered))
        return offered;
    return now.listening.empty() ? std::uint16_t{0} : now.listening.front().port;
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

void PortsBar::setSandbox(const api::Sandbox& sandbox)
{
    const bool running = sandbox.state == api::SandboxState::Running;
    m_agent = sandbox.agent;
    if (std::exchange(m_sandbox, sandbox.name) != sandbox.name || !running)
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
    m_api.call(api::PortList{m_sandbox}, this, [this, name = m_sandbox](const auto& reply) {
        m_asking = false;
        if (reply && name == m_sandbox)
            present(*reply);
    });
}

void PortsBar::present(const std::optional<api::PortList::Reply>& ports)
{
    const auto before = std::exchange(m_ports, ports);
    if (before == ports)
        return;
    const api::PortList::Reply none;
    const auto now = withoutAgents(ports.value_or(none), m_agent);
    m_offered = portToOffer(before.value_or(none), now, m_offered);
    const auto* forward = entryForPort(now.forwards, m_offered);
    const auto* listener = entryForPort(now.listening, m_offered);
    m_offer->setText(forward ? tr("Visit localhost:%1").arg(forward->hostPort)
                             : tr("Open port %1").arg(m_offered));
    m_offer->setToolTip(plainToolTip(
        forward ? tr("Opens the sandbox's page in your browser.")
                : tr("%1 is listening in the sandbox. This opens its port on your computer's localhost.")
                      .arg(listener ? shown(listener->process) : QString())));
    m_offer->setVisible(m_offered != 0);
    emit listed(ports);
}

void PortsBar::useOffer()
{
    if (const auto* forward = m_ports ? entryForPort(m_ports->forwards, m_offered) : nullptr) {
        QDesktopServices::openUrl(QUrl(wireOf(forward->url)));
        return;
    }
    m_api.call(api::PortForward{.sandbox = m_sandbox, .port = m_offered}, this, [this](const auto& reply) {
        if (reply)
            reload();
        else
            openDialog()->showError(reply.error());
    });
}

PortsDialog* PortsBar::openDialog()
{
    auto* dialog = new PortsDialog(m_api, m_sandbox, window());
    if (m_ports)
        dialog->setPorts(m_ports);
    connect(this, &PortsBar::listed, dialog, &PortsDialog::setPorts);
    connect(dialog, &PortsDialog::changed, this, &PortsBar::reload);
    dialog->open();
    return dialog;
}

} // namespace paddock::ui
