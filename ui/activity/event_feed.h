#pragma once

#include "core/api/types/record.h"
#include "ui/client/api.h"

namespace paddock::ui {

/// Follows one sandbox's events and hands them on at once, or in batches when that would keep the window
/// busy. Once it is behind it reads page by page, so what waits in memory is bounded.
class EventFeed : public QObject {
    Q_OBJECT
public:
    /// When more than twice `history` events are to be caught up on, it skips all but that many, and the
    /// starts of programs that still run.
    explicit EventFeed(Api& api, QObject* parent = nullptr, qint64 history = 50000);

    void setSandbox(const std::string& name);
    /// An inactive feed costs nothing, and catches up when it is active again.
    void setActive(bool active);
    /// How many events came before the first one that was handed on.
    qint64 skipped() const { return m_skipped; }

signals:
    /// What was handed on so far no longer counts.
    void restarted();
    void subscribed();
    void failed(const QString& reason);
    void arrived(const std::vector<api::Event>& events);

private:
    void subscribe();
    void catchUp();
    void skipTo(qint64 seq);
    void follow();
    void unsubscribe();
    void restartAfter(qint64 seq);
    void take(const api::EventsBatch& batch);
    void enqueue(const std::vector<api::Event>& events);
    void flush();

    Api& m_api;
    qint64 m_history;
    /// Owns the calls of the present subscription, so that replies to an earlier one are dropped.
    QObject* m_attempt = nullptr;
    std::string m_sandbox;
    std::vector<api::Event> m_waiting;
    qint64 m_last = 0;
    qint64 m_skipped = 0;
    bool m_active = false;
    bool m_following = false;
    bool m_resting = false;
};

} // namespace paddock::ui
