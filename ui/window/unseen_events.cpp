#include "ui/window/unseen_events.h"

#include "ui/client/state.h"
#include "ui/kit/wording.h"

#include <QApplication>
#include <QWindow>

namespace paddock::ui {

UnseenEvents::UnseenEvents(State& state, std::function<bool(const QString&)> isWatched, QObject* parent)
    : QObject(parent), m_state(state), m_isWatched(std::move(isWatched))
{
    connect(&state, &State::sandboxesChanged, this, &UnseenEvents::update);
    connect(qApp, &QApplication::focusWindowChanged, this, &UnseenEvents::update, Qt::QueuedConnection);
}

void UnseenEvents::update()
{
    const int serial = m_serial;
    const auto names = m_items.keys();
    QMap<QString, api::Sandbox> present;
    for (const auto& sandbox : m_state.allSandboxes()) {
        const QString name = wireOf(sandbox.name);
        present[name] = sandbox;
        if (m_isWatched(name) || (m_items.value(name).ended && sandbox.isLive()))
            m_items.remove(name);
        else if (m_before.contains(name) && sandbox.pool.empty())
            compare(m_before[name], sandbox);
    }
    m_items.removeIf([&](const auto& entry) { return !present.contains(entry.key()); });
    m_before = present;
    if (serial == m_serial && names == m_items.keys())
        return;
    emit changed();
    if (serial != m_serial)
        emit arrived();
    std::set<std::string> calling;
    for (const auto& name : m_items.keys())
        if (!m_items[name].ended)
            calling.insert(bytesOf(name));
    m_state.setCalling(std::move(calling));
}

void UnseenEvents::compare(const api::Sandbox& before, const api::Sandbox& now)
{
    const QString name = wireOf(now.name);
    const QString title = shown(now.program);
    if (before.isLive() && !now.isLive()) {
        // The user knows of a stop, and a lost daemon has a banner.
        m_items.remove(name);
        if (!now.endReason || now.endReason == api::EndReason::Stopped)
            return;
        const int code = now.exitCode.value_or(-1);
        QString body = now.endReason == api::EndReason::Timeout ? tr("%1 ran past its time limit.").arg(title)
                       : now.endReason == api::EndReason::DiskFull ? tr("%1 filled its disk.").arg(title)
                       : code == 0                                 ? tr("%1 finished.").arg(title)
                       : code > 0 ? tr("%1 ended with exit %2.").arg(title, QString::number(code))
                                  : tr("%1 was interrupted.").arg(title);
        if (const auto changes = now.changes; changes > 0)
            body += ' ' + counted(changes, tr("1 file to review."), tr("%1 files to review."));
        return add(name, tr("%1 has ended"), body, true);
    }
    for (const auto& terminal : now.terminals) {
        const auto old =
            std::ranges::find(before.terminals, terminal.session, &api::RunningTerminal::session);
        if (terminal.bells <= (old == before.terminals.end() ? 0 : old->bells))
            continue;
        const QString who = terminal.session == now.session ? title : shown(terminal.program);
        add(name, tr("%1 wants your attention"),
            !terminal.message.empty() ? tr("%1 says: “%2”").arg(who, shown(terminal.message))
                                      : tr("%1 rang the bell.").arg(who));
    }
    if (now.waitingForInput && !before.waitingForInput)
        add(name, tr("%1 wants your attention"), tr("%1 is waiting for input.").arg(title));
}

void UnseenEvents::add(const QString& sandbox, const QString& title, const QString& body, bool ended)
{
    if (const auto known = m_items.constFind(sandbox); known == m_items.cend() || known->fresh.hasExpired())
        m_items[sandbox] = {title.arg(shown(bytesOf(sandbox))), body, ++m_serial, ended,
                            QDeadlineTimer(std::chrono::minutes(1))};
}

} // namespace paddock::ui
