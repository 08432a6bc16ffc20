#include "ui/window/unseen_events.h"

#include "ui/client/state.h"
#include "ui/client/status.h"
#include "ui/kit/wording.h"

#include <QApplication>
#include <QWindow>

namespace paddock::ui {

UnseenEvents::UnseenEvents(State& state, std::function<bool(const QString&)> isWatched, QObject* parent)
    : QObject(parent), m_state(state), m_isWatched(std::move(isWatched))
{
    connect(&state, &State::sandboxesChanged, this, &UnseenEvents::update);
    connect(&state, &State::renamed, this, [this](const QString& from, const QString& to) {
        if (m_before.contains(from))
            m_before[to] = m_before.take(from);
        if (m_items.contains(from))
            m_items[to] = m_items.take(from);
        emit changed();
    });
    connect(&state, &State::loaded, this, [this] {
        m_lastSeen = {};
        update();
    });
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
        const bool watched = m_isWatched(name);
        const Kind kind = m_items.value(name).kind;
        if (watched || (kind == Kind::End && sandbox.isLive()) || (kind == Kind::Turn && !sandbox.unread))
            m_items.remove(name);
        if (watched)
            noteLook(sandbox);
        else if (m_before.contains(name) && sandbox.pool.empty())
            compare(m_before[name], sandbox);
    }
    m_items.removeIf([&](const auto& entry) { return !present.contains(entry.key()); });
    m_before = present;
    if (serial != m_serial || names != m_items.keys())
        emit changed();
    if (serial != m_serial)
        emit arrived();
    std::set<std::string> calling;
    for (const auto& name : m_items.keys())
        if (m_items[name].kind == Kind::Bell)
            calling.insert(bytesOf(name));
    m_state.setCalling(std::move(calling));
}

void UnseenEvents::noteLook(const api::Sandbox& sandbox)
{
    const decltype(m_lastSeen) news{sandbox.name, sandbox.since.ms, sandbox.activity};
    if (!sandbox.unread)
        m_lastSeen = {};
    else if (std::exchange(m_lastSeen, news) != news)
        emit seen(wireOf(sandbox.name));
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
        return add(now, Kind::End, tr("%1 has ended"), body);
    }
    for (const auto& terminal : now.terminals) {
        const auto old =
            std::ranges::find(before.terminals, terminal.session, &api::RunningTerminal::session);
        if (terminal.bells <= (old == before.terminals.end() ? 0 : old->bells))
            continue;
        const QString who = terminal.session == now.session ? title : shown(terminal.program);
        add(now, Kind::Bell, tr("%1 wants your attention"),
            !terminal.message.empty() ? tr("%1 says: “%2”").arg(who, shown(terminal.message))
                                      : tr("%1 rang the bell.").arg(who));
    }
    // A request has a notification of its own, and a command without turns is told of when it ends.
    if (!now.isLive() || !now.unread || now.since == before.since || now.waiting > 0)
        return;
    const auto says = tr("%1 says: “%2”").arg(title, shown(now.lastWords));
    if (now.activity == api::Activity::Asks)
        add(now, Kind::Turn, tr("%1 asks you"),
            now.lastWords.empty() ? tr("%1 has a question.").arg(title) : says);
    else if (now.activity == api::Activity::Done && (now.turns > 0 || now.waitingForInput))
        add(now, Kind::Turn, tr("%1 is done"),
            now.lastWords.empty() ? tr("%1 waits for your next prompt.").arg(title) : says);
}

void UnseenEvents::add(const api::Sandbox& sandbox, Kind kind, const QString& title, const QString& body)
{
    const QString name = wireOf(sandbox.name);
    if (const auto known = m_items.constFind(name);
        kind != Kind::Bell || known == m_items.cend() || known->fresh.hasExpired())
        m_items[name] = {title.arg(Status::desktopTitleOf(sandbox)), body, ++m_serial, kind,
                         QDeadlineTimer(std::chrono::minutes(1))};
}

} // namespace paddock::ui
