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
    connect(qApp, &QApplication::focusWindowChanged, this, &UnseenEvents::update, Qt::QueuedConnection);
}

void UnseenEvents::update()
{
    const int serial = m_serial;
    const auto names = m_items.keys();
    QMap<QString, QJsonObject> present;
    for (const auto& sandbox : m_state.sandboxes()) {
        const QString name = sandbox["name"].toString();
        present[name] = sandbox;
        if (m_isWatched(name) || (m_items.value(name).ended && isLive(sandbox)))
            m_items.remove(name);
        else if (m_before.contains(name) && !sandbox["pool"].isString())
            compare(m_before[name], sandbox);
    }
    m_items.removeIf([&](const auto& entry) { return !present.contains(entry.key()); });
    m_before = present;
    if (serial == m_serial && names == m_items.keys())
        return;
    emit changed();
    if (serial != m_serial)
        emit arrived();
    QStringList calling;
    for (const auto& name : m_items.keys())
        if (!m_items[name].ended)
            calling << name;
    m_state.setCalling(calling);
}

void UnseenEvents::compare(const QJsonObject& before, const QJsonObject& now)
{
    const QString name = now["name"].toString();
    const QString title = shown(now["title"]);
    if (isLive(before) && !isLive(now)) {
        // The user knows of a stop, and a lost daemon has a banner.
        m_items.remove(name);
        if (!now["end_reason"].isString() || now["end_reason"] == "stopped")
            return;
        const int code = now["exit_code"].toInt(-1);
        QString body = now["end_reason"] == "timeout"     ? tr("%1 ran past its time limit.").arg(title)
                       : now["end_reason"] == "disk-full" ? tr("%1 filled its disk.").arg(title)
                       : code == 0                        ? tr("%1 finished.").arg(title)
                       : code > 0 ? tr("%1 ended with exit %2.").arg(title, QString::number(code))
                                  : tr("%1 was interrupted.").arg(title);
        if (const auto changes = now["changes"].toInteger(); changes > 0)
            body += ' ' + counted(changes, tr("1 file to review."), tr("%1 files to review."));
        return add(name, tr("%1 has ended"), body, true);
    }
    QMap<QString, int> rung;
    for (const auto old : before["terminals"].toArray())
        rung[old.toObject().value("session").toString()] = old.toObject().value("bells").toInt();
    for (const auto value : now["terminals"].toArray()) {
        const QJsonObject terminal = value.toObject();
        if (terminal["bells"].toInt() <= rung.value(terminal["session"].toString()))
            continue;
        const QString who = terminal["session"] == now["session"] ? title : shown(terminal["program"]);
        add(name, tr("%1 wants your attention"),
            terminal["message"].isString() ? tr("%1 says: “%2”").arg(who, shown(terminal["message"]))
                                           : tr("%1 rang the bell.").arg(who));
    }
    if (now["waiting_for_input"].toBool() && !before["waiting_for_input"].toBool())
        add(name, tr("%1 wants your attention"), tr("%1 is waiting for input.").arg(title));
}

void UnseenEvents::add(const QString& sandbox, const QString& title, const QString& body, bool ended)
{
    if (const auto known = m_items.constFind(sandbox); known == m_items.cend() || known->fresh.hasExpired())
        m_items[sandbox] = {title.arg(shown(sandbox)), body, ++m_serial, ended,
                            QDeadlineTimer(std::chrono::minutes(1))};
}

} // namespace paddock::ui
