#pragma once

#include "core/api/types/sandbox.h"

#include <QDeadlineTimer>
#include <QMap>
#include <QObject>
#include <functional>

namespace paddock::ui {

class State;

/// What happened in sandboxes that the user was not looking at: a bell, an agent that waits for input, an
/// end. A sandbox has at most one item, which goes when the user looks.
class UnseenEvents : public QObject {
    Q_OBJECT
public:
    struct Item {
        QString title; ///< Holds nothing that the sandbox chose.
        QString body;  ///< One line of plain text.
        /// Grows with each item that is worth interrupting the user for.
        int serial = 0;
        bool ended = false;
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

private:
    void compare(const api::Sandbox& before, const api::Sandbox& now);
    void add(const QString& sandbox, const QString& title, const QString& body, bool ended = false);

    State& m_state;
    std::function<bool(const QString&)> m_isWatched;
    QMap<QString, api::Sandbox> m_before;
    QMap<QString, Item> m_items;
    int m_serial = 0;
};

} // namespace paddock::ui
