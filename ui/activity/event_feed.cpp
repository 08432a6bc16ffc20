#include "ui/activity/event_feed.h"

#include "core/api/types/usage.h"
#include "ui/kit/wording.h"

#include <QElapsedTimer>
#include <QTimer>

namespace paddock::ui {
namespace {

constexpr qint64 shortestRestMs = 4;
constexpr qint64 floodRestMs = 80;
constexpr qint64 longestRestMs = 200;
constexpr int pageSize = 1000;
/// Bounds both the queue and the time that one flush keeps the GUI thread.
constexpr qsizetype largestFlush = 2000;

} // namespace

EventFeed::EventFeed(Api& api, QObject* parent, qint64 history)
    : QObject(parent), m_api(api), m_history(history)
{
    api.on<api::EventsBatch>(this, [this](const api::EventsBatch& batch) { take(batch); });
    connect(&api, &Api::connected, this, &EventFeed::subscribe);
}

void EventFeed::setSandbox(const std::string& name)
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
    if (!m_active || m_sandbox.empty())
        return;
    delete m_attempt;
    m_attempt = new QObject(this);
    m_following = false;
    catchUp();
}

void EventFeed::catchUp()
{
    // Page by page, because a subscription would send the whole backlog at once, and the window would
    // not answer until it had been read.
    const api::EventsList page{.sandbox = m_sandbox, .after = m_last, .limit = pageSize};
    m_api.call(page, m_attempt, [this](const Result<api::EventsList::Reply>& reply) {
        if (!reply) {
            emit failed(sentence(reply.error()));
            return;
        }
        const qint64 newest = reply->last;
        if (newest - m_last > 2 * m_history || newest < m_last)
            return skipTo(std::max<qint64>(newest - m_history, 0));
        const auto before = m_last;
        enqueue(reply->events);
        if (m_last > before && newest - m_last > pageSize / 2)
            catchUp();
        else
            follow();
    });
}

void EventFeed::skipTo(qint64 seq)
{
    // The agent itself is among the oldest events.
    m_api.call(api::ProcessList{.sandbox = m_sandbox, .exec = true}, m_attempt,
               [this, seq](const Result<api::ProcessList::Reply>& reply) {
                   restartAfter(seq);
                   for (const auto& process : reply.value_or(api::ProcessList::Reply()))
                       if (process.exec && process.exec->seq() <= seq)
                           m_waiting.push_back(*process.exec);
                   catchUp();
               });
}

void EventFeed::follow()
{
    m_following = true;
    m_api.call(api::EventsSubscribe{.sandbox = m_sandbox, .after = m_last}, m_attempt,
               [this](const Result<api::EventsSubscribe::Reply>& reply) {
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
    m_following = false;
    delete std::exchange(m_attempt, nullptr);
    m_api.call(api::EventsUnsubscribe{.sandbox = m_sandbox});
}

void EventFeed::restartAfter(qint64 seq)
{
    m_waiting.clear();
    m_last = seq;
    m_skipped = seq;
    emit restarted();
}

void EventFeed::take(const api::EventsBatch& batch)
{
    if (!m_following || batch.sandbox != m_sandbox)
        return;
    enqueue(batch.events);
    if (std::ssize(batch.events) >= pageSize) {
        unsubscribe();
        subscribe();
    }
}

void EventFeed::enqueue(const std::vector<api::Event>& events)
{
    for (const api::Event& event : events) {
        // Anything out of turn is left over from an earlier subscription.
        if (event.seq() == m_last + 1) {
            m_waiting.push_back(event);
            ++m_last;
        }
    }
    if (std::ssize(m_waiting) >= largestFlush || !m_resting)
        flush();
}

void EventFeed::flush()
{
    if (m_waiting.empty())
        return;
    QElapsedTimer cost;
    cost.start();
    // Nobody reads a flood as it passes, so it is shown in larger steps.
    const auto shortest = std::clamp<qint64>(std::ssize(m_waiting) / 4, shortestRestMs, floodRestMs);
    emit arrived(std::exchange(m_waiting, {}));
    if (std::exchange(m_resting, true))
        return;
    // By then the views have laid the rows out. Resting as long again leaves half of the time to the user.
    QTimer::singleShot(1, this, [this, cost, shortest] {
        QTimer::singleShot(static_cast<int>(std::clamp(cost.elapsed(), shortest, longestRestMs)), this,
                           [this] {
                               m_resting = false;
                               flush();
                           });
    });
}

} // namespace paddock::ui
