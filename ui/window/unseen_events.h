#pragma once

#include "core/api/types/sandbox.h"

#include <QDeadlineTimer>
#include <QMap>
#include <QObject>
#include <functional>
#include <tuple>

namespace paddock::ui {

class State;

/// What happened in sandboxes that the user was not looking at: a bell, a question, the end of a turn or
/// of the run. A sandbox has at most one item, which goes when the user looks.
class UnseenEvents : public QObject {
    Q_OBJECT
public:
    enum class Kind { Bell, Turn, End };
    struct Item {
        QString title; ///< Holds nothing that could be read as markup.
        QString body;  ///< One line of plain text.
        /// Grows with each item that is worth interrupting the user for.
        int serial = 0;
        Kind kind = Kind::Bell;
        QDeadlineTimer fresh;
    };

    UnseenEvents(State& state, std::function<bool(const QString& sandbox)> isWatched, QObject* parent);

    /// By sandbox.
    const QMap<QString, Item>& items() const { return m_items; }
    /// Takes in what has changed. Call it when another sandbox comes on show.
    void update();

signals:
    void changed();
    /// There is a new item.
    void arrived();
    /// The user is looking at a sandbox that is unread. Once for each piece of news.
    void seen(const QString& sandbox);

private:
    void compare(const api::Sandbox& before, const api::Sandbox& now);
    void noteLook(const api::Sandbox& sandbox);
    void add(const api::Sandbox& sandbox, Kind kind, const QString& title, const QString& body);

    State& m_state;
    std::function<bool(const QString&)> m_isWatched;
    QMap<QString, api::Sandbox> m_before;
    QMap<QString, Item> m_items;
    int m_serial = 0;
    /// The name, `since` and activity of the last seen().
    std::tuple<std::string, std::int64_t, api::Activity> m_lastSeen;
};

} // namespace paddock::ui
