#include "ui/window/tray.h"

#include "core/api/types/sandbox_methods.h"
#include "ui/client/status.h"
#include "ui/kit/painting.h"
#include "ui/kit/wording.h"
#include "ui/window/app_icon.h"
#include "ui/window/unseen_events.h"
#include "ui/window/waiting.h"

#include <QPainter>

namespace paddock::ui {
namespace {

QIcon iconWithCount(qsizetype count)
{
    if (count == 0)
        return appIcon();
    QPixmap pixmap = appIcon().pixmap(QSize(64, 64), 1);
    QPainter painter(&pixmap);
    const QRect badge(22, 22, 42, 42);
    drawBox(painter, badge, theme::color(theme::Color::WaitingFill), theme::color(theme::Color::Waiting), 21);
    QFont digits = theme::font(theme::Font::Strong);
    digits.setPixelSize(count > 9 ? 24 : 32);
    painter.setFont(digits);
    painter.setPen(theme::color(theme::Color::Text));
    painter.drawText(badge, Qt::AlignCenter, count > 9 ? QString("9+") : QString::number(count));
    painter.end();
    return pixmap;
}

} // namespace

Tray::Tray(Api& api, const State& state, const UnseenEvents& unseenEvents, QObject* parent)
    : QObject(parent), m_api(api), m_state(state), m_unseenEvents(unseenEvents)
{
    connect(&state, &State::requestsChanged, this, &Tray::showCount);
    connect(&unseenEvents, &UnseenEvents::changed, this, &Tray::showCount);
    connect(&state, &State::sandboxesChanged, this, &Tray::fillMenu);
    connect(&m_icon, &QSystemTrayIcon::activated, this, [this](QSystemTrayIcon::ActivationReason reason) {
        if (reason == QSystemTrayIcon::Trigger)
            emit showWanted(mostPressing());
    });
    showCount();
    fillMenu();
    m_icon.setContextMenu(&m_menu);
    // Without a tray this does nothing until one appears, as at the start of a desktop session.
    m_icon.show();
}

void Tray::showCount()
{
    const auto requests = std::ssize(waitingRequests(m_state));
    if (const qsizetype count = requests + m_unseenEvents.items().size();
        std::exchange(m_count, count) != count)
        m_icon.setIcon(iconWithCount(count));
    QStringList lines{
        requests == 0 ? tr("Paddock")
                      : counted(requests, tr("Paddock: 1 request waits"), tr("Paddock: %1 requests wait"))};
    for (const auto& item : m_unseenEvents.items())
        lines << item.title;
    m_icon.setToolTip(lines.mid(0, 10).join('\n'));
}

/// Where a click on the icon leads: the oldest request, or else the oldest news.
QString Tray::mostPressing() const
{
    if (const auto requests = waitingRequests(m_state); !requests.empty())
        return wireOf(requests.front().sandbox);
    const auto& items = m_unseenEvents.items();
    const auto oldest = std::ranges::min_element(items, {}, &UnseenEvents::Item::serial);
    return oldest == items.end() ? QString() : oldest.key();
}

template <typename M>
void Tray::addCall(QMenu& menu, const QString& title, const QStringList& sandboxes)
{
    const auto callAll = [this, sandboxes] {
        for (const auto& name : sandboxes)
            m_api.call(M{bytesOf(name)}, this, [this](const Result<api::Sandbox>& reply) {
                if (!reply)
                    emit failed(sentence(reply.error()));
            });
    };
    menu.addAction(title, this, callAll)->setEnabled(!sandboxes.isEmpty());
}

void Tray::fillMenu()
{
    QMap<QString, bool> paused;
    QMap<QString, QString> titles;
    for (const auto& sandbox : m_state.allSandboxes()) {
        if (!sandbox.isLive() || !sandbox.pool.empty())
            continue;
        const QString name = wireOf(sandbox.name);
        paused[name] = sandbox.state == api::SandboxState::Suspended;
        titles[name] = Status::desktopTitleOf(sandbox);
        if (m_state.hasRivals(sandbox))
            titles[name] += " · " + shown(sandbox.name);
    }
    if (const std::pair entries(paused, titles); std::exchange(m_filledFor, entries) == entries)
        return;

    m_menu.clear();
    for (auto* old : m_menu.findChildren<QMenu*>())
        old->deleteLater();
    m_menu.addAction(tr("Show Paddock"), this, [this] { emit showWanted({}); });
    if (paused.isEmpty())
        return;
    m_menu.addSeparator();
    for (const QString& name : paused.keys()) {
        QMenu& own = *m_menu.addMenu(paused[name] ? tr("%1 (paused)").arg(titles[name]) : titles[name]);
        own.addAction(tr("Show"), this, [this, name] { emit showWanted(name); });
        if (paused[name])
            addCall<api::SandboxResume>(own, tr("Resume"), {name});
        else
            addCall<api::SandboxSuspend>(own, tr("Pause"), {name});
        addCall<api::SandboxStop>(own, tr("Stop"), {name});
    }
    m_menu.addSeparator();
    addCall<api::SandboxSuspend>(m_menu, tr("Pause all"), paused.keys(false));
    // One step away, since in a tray at the bottom this entry lies under the pointer.
    addCall<api::SandboxStop>(*m_menu.addMenu(tr("Stop all")),
                              counted(paused.size(), tr("Stop 1 sandbox"), tr("Stop %1 sandboxes")),
                              paused.keys());
}

} // namespace paddock::ui
