#include "ui/shell/tray.h"

#include "ui/common/wording.h"
#include "ui/shell/app_icon.h"
#include "ui/shell/waiting.h"
#include "ui/state/status.h"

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

Tray::Tray(Api& api, const State& state, QObject* parent) : QObject(parent), m_api(api), m_state(state)
{
    connect(&state, &State::requestsChanged, this, &Tray::showCount);
    connect(&state, &State::sandboxesChanged, this, &Tray::fillMenu);
    connect(&m_icon, &QSystemTrayIcon::activated, this, [this](QSystemTrayIcon::ActivationReason reason) {
        if (reason == QSystemTrayIcon::Trigger)
            emit showWanted({});
    });
    showCount();
    fillMenu();
    m_icon.setContextMenu(&m_menu);
    if (QSystemTrayIcon::isSystemTrayAvailable())
        m_icon.show();
}

void Tray::showCount()
{
    const auto count = waitingRequests(m_state).size();
    if (std::exchange(m_count, count) == count)
        return;
    m_icon.setIcon(iconWithCount(count));
    m_icon.setToolTip(count == 0
                          ? tr("Paddock")
                          : counted(count, tr("Paddock: 1 request waits"), tr("Paddock: %1 requests wait")));
}

void Tray::fillMenu()
{
    QMap<QString, bool> paused;
    for (const auto& sandbox : m_state.sandboxes())
        if (isLive(sandbox) && !sandbox["pool"].isString())
            paused[sandbox["name"].toString()] = sandbox["state"] == "suspended";
    if (std::exchange(m_pausedByName, paused) == paused)
        return;

    m_menu.clear();
    for (auto* old : m_menu.findChildren<QMenu*>())
        old->deleteLater();
    m_menu.addAction(tr("Show Paddock"), this, [this] { emit showWanted({}); });
    if (paused.isEmpty())
        return;
    m_menu.addSeparator();
    for (const QString& name : paused.keys()) {
        QMenu& own = *m_menu.addMenu(paused[name] ? tr("%1 (paused)").arg(shown(name)) : shown(name));
        own.addAction(tr("Show"), this, [this, name] { emit showWanted(name); });
        addCall(own, paused[name] ? tr("Resume") : tr("Pause"),
                paused[name] ? "sandbox.resume" : "sandbox.suspend", {name});
        addCall(own, tr("Stop"), "sandbox.stop", {name});
    }
    m_menu.addSeparator();
    addCall(m_menu, tr("Pause all"), "sandbox.suspend", paused.keys(false));
    addCall(m_menu, tr("Stop all"), "sandbox.stop", paused.keys());
}

void Tray::addCall(QMenu& menu, const QString& title, const QString& method, const QStringList& sandboxes)
{
    const auto callAll = [this, method, sandboxes] {
        for (const auto& name : sandboxes)
            m_api.call(method, {{"sandbox", name}}, this, [this](const Api::Reply& reply) {
                if (!reply)
                    emit failed(sentence(reply.error()));
            });
    };
    menu.addAction(title, this, callAll)->setEnabled(!sandboxes.isEmpty());
}

} // namespace paddock::ui
