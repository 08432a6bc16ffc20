#include "ui/activity/event_feed.h"

#include "ui/common/wording.h"

#include <QTimer>

namespace paddock::ui {
namespace {

constexpr int flushPauseMs = 100;
constexpr int pageSize = 1000;
/// Bounds both the queue and the time that one flush keeps the GUI thread.
constexpr qsizetype largestFlush = 2000;

} // namespace

EventFeed::EventFeed(Api& api, QObject* parent) : QObject(parent), m_api(api), m_pause(new QTimer(this))
{
    m_pause->setSingleShot(true);
    m_pause->setInterval(flushPauseMs);
    connect(m_pause, &QTimer::timeout, this, &EventFeed::flush);
    connect(&api, &Api::notification, this, &EventFeed::take);
    connect(&api, &Api::connected, this, &EventFeed::subscribe);
}

void EventFeed::setSandbox(const QString& name)
{
    unsubscribe();
    m_sandbox = name;
    restartAfter(0);
    subscribe();
}

void EventFeed::setActive(bool active)
{
    if (std::exchange(m_active, active) == active)
        return;
    unsubscribe();
    subscribe();
}

void EventFeed::subscribe()
{
    if (!m_active || m_sandbox.isEmpty())
        return;
    delete m_attempt;
    m_attempt = new QObject(this);
    catchUp();
}

void EventFeed::catchUp()
{
    // Page by page, because a subscription would send the whole backlog at once, and the window would
    // not answer until it had been read.
    const QJsonObject page{{"sandbox", m_sandbox}, {"after", m_last}, {"limit", pageSize}};
    m_api.call("events.list", page, m_attempt, [this](const Api::Reply& reply) {
        if (!reply) {
            emit failed(sentence(reply.error()));
            return;
        }
        const auto newest = (*reply)["last"].toInteger();
        if (newest - m_last > 2 * history || newest < m_last) {
            restartAfter(std::max<qint64>(newest - history, 0));
            return catchUp();
        }
        const auto before = m_last;
        enqueue((*reply)["events"].toArray());
        m_last > before&& newest - m_last > pageSize ? catchUp() : follow();
    });
}

void EventFeed::follow()
{
    m_api.call("events.subscribe", {{"sandbox", m_sandbox}, {"after", m_last}}, m_attempt,
               [this](const Api::Reply& reply) {
                   if (reply)
                       emit subscribed();
                   else
                       emit failed(sentence(reply.error()));
               });
}

void EventFeed::unsubscribe()
{
    if (!m_attempt)
        return;
    delete std::exchange(m_attempt, nullptr);
    m_api.call("events.unsubscribe", {{"sandbox", m_sandbox}});
}

void EventFeed::restartAfter(qint64 seq)
{
    m_waiting.clear();
    m_last = seq;
    m_skipped = seq;
    emit restarted();
}

void EventFeed::take(const QString& method, const QJsonObject& params)
{
    if (method == "events.batch" && params["sandbox"] == m_sandbox)
        enqueue(params["events"].toArray());
}

void EventFeed::enqueue(const QJsonArray& events)
{
    for (const auto value : events) {
        // Anything out of turn is left over from an earlier subscription.
        if (auto event = value.toObject(); event.value("seq").toInteger() == m_last + 1) {
            m_waiting << std::move(event);
            ++m_last;
        }
    }
    if (m_waiting.size() >= largestFlush || !m_pause->isActive())
        flush();
}

void EventFeed::flush()
{
    if (m_waiting.isEmpty())
        return;
    emit arrived(std::exchange(m_waiting, {}));
    m_pause->start();
}

} // namespace paddock::ui
