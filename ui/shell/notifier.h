#pragma once

#include <QDBusConnection>
#include <QJsonObject>
#include <QObject>

namespace paddock::ui {

class Api;
class State;

/// Desktop notifications with Deny and Show, for requests that come while the user is elsewhere. A sandbox
/// has at most one, about its oldest waiting request. None can say yes: that takes the whole card.
class Notifier : public QObject {
    Q_OBJECT
public:
    /// It does nothing without a session bus.
    Notifier(Api& api, const State& state, std::function<bool()> isUserHere, QObject* parent);
    ~Notifier() override;

signals:
    void showWanted(const QString& sandbox);

private slots:
    void actionInvoked(uint notification, const QString& action);

private:
    struct Announced {
        QString sandbox;
        uint notification = 0; ///< 0 until the desktop has answered, and if the user was here.
    };
    void update();
    void announce(const QJsonObject& request);
    void withdraw(uint notification);
    void ask(const QString& method, const QVariantList& arguments,
             std::function<void(const QVariant&)> answered);

    Api& m_api;
    const State& m_state;
    std::function<bool()> m_isUserHere;
    std::optional<QDBusConnection> m_bus;
    bool m_readsMarkup = true; ///< Assumed until the desktop says otherwise.
    QMap<QString, Announced> m_byRequest;
};

} // namespace paddock::ui
