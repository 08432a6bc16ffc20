#pragma once

#include <QDBusConnection>
#include <QDeadlineTimer>
#include <QMap>
#include <QTimer>
#include <functional>
#include <optional>

namespace paddock::ui {

class Api;
class UnseenEvents;
class State;

/// Desktop notifications: with Deny and Show for requests that come while the user is elsewhere, and with
/// Show for news. A sandbox has at most one of each, the first about its oldest waiting request. None can say
/// yes: that takes the whole card.
class Notifier : public QObject {
    Q_OBJECT
public:
    /// It does nothing without a session bus.
    Notifier(Api& api, const State& state, const UnseenEvents& unseenEvents, std::function<bool()> isUserHere,
             QObject* parent);
    ~Notifier() override;

signals:
    void showWanted(const QString& sandbox);

private slots:
    void takeToken(uint notification, const QString& token);
    void actionInvoked(uint notification, const QString& action);

private:
    struct Note {
        QString sandbox;
        QString request; ///< Empty for news.
        QString title;
        QString body;
        uint notification = 0; ///< 0 until the desktop has answered, and if the user was here.
    };
    /// What should be on the desktop now, by a key that lasts as long as the note.
    QMap<QString, Note> wanted() const;
    void update();
    bool mayInterrupt(const QString& sandbox);
    void announce(const QString& key, const Note& note);
    void withdraw(uint notification);
    void ask(const QString& method, const QVariantList& arguments,
             std::function<void(const QVariant&)> answered);

    Api& m_api;
    const State& m_state;
    const UnseenEvents& m_unseenEvents;
    std::function<bool()> m_isUserHere;
    std::optional<QDBusConnection> m_bus;
    bool m_readsMarkup = true; ///< Assumed until the desktop says otherwise.
    QMap<QString, Note> m_notes;
    QList<std::pair<QString, QDeadlineTimer>> m_recent; ///< The sandbox of each recent notification.
    QTimer m_later;
};

} // namespace paddock::ui
