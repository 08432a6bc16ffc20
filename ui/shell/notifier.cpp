#include "ui/shell/notifier.h"

#include "ui/common/wording.h"
#include "ui/shell/waiting.h"

#include <QDBusMessage>
#include <QDBusPendingCallWatcher>

namespace paddock::ui {
namespace {

constexpr auto notificationService = "org.freedesktop.Notifications";
constexpr auto notificationPath = "/org/freedesktop/Notifications";
constexpr int longestNotifiedTarget = 200;

} // namespace

Notifier::Notifier(Api& api, const State& state, std::function<bool()> isUserHere, QObject* parent)
    : QObject(parent), m_api(api), m_state(state), m_isUserHere(std::move(isUserHere))
{
    // Without an address, libdbus would launch a bus of its own.
    const QString address = qEnvironmentVariable("DBUS_SESSION_BUS_ADDRESS");
    if (address.isEmpty())
        return;
    m_bus = QDBusConnection::connectToBus(address, address);
    m_bus->connect(notificationService, notificationPath, notificationService, "ActionInvoked", this,
                   SLOT(actionInvoked(uint, QString)));
    ask("GetCapabilities", {},
        [this](const QVariant& answer) { m_readsMarkup = answer.toStringList().contains("body-markup"); });
    connect(&state, &State::requestsChanged, this, &Notifier::update);
}

Notifier::~Notifier()
{
    for (const auto& announced : std::as_const(m_byRequest))
        withdraw(announced.notification);
}

void Notifier::ask(const QString& method, const QVariantList& arguments,
                   std::function<void(const QVariant&)> answered)
{
    auto message =
        QDBusMessage::createMethodCall(notificationService, notificationPath, notificationService, method);
    message.setArguments(arguments);
    connect(new QDBusPendingCallWatcher(m_bus->asyncCall(message), this), &QDBusPendingCallWatcher::finished,
            this, [answered = std::move(answered)](QDBusPendingCallWatcher* call) {
                if (!call->isError())
                    answered(call->reply().arguments().value(0));
                call->deleteLater();
            });
}

void Notifier::update()
{
    QMap<QString, QJsonObject> oldest;
    for (const auto& request : waitingRequests(m_state))
        if (!oldest.contains(request["sandbox"].toString()))
            oldest[request["sandbox"].toString()] = request;
    for (const auto& id : m_byRequest.keys())
        if (oldest.value(m_byRequest[id].sandbox).value("id") != id)
            withdraw(m_byRequest.take(id).notification);
    for (const auto& request : std::as_const(oldest))
        if (!m_byRequest.contains(request["id"].toString()))
            announce(request);
}

void Notifier::announce(const QJsonObject& request)
{
    const QString id = request["id"].toString();
    m_byRequest[id] = {request["sandbox"].toString()};
    if (m_isUserHere())
        return;
    QString target = shown(request["target"]);
    if (target.size() > longestNotifiedTarget)
        target = target.left(longestNotifiedTarget) + "…";
    const QString body =
        tr("%1 wants to %2 %3").arg(shown(request["process"]), shown(request["verb"]), target);
    // The title holds nothing that the sandbox chose, since desktops differ in how they read it.
    ask("Notify",
        {QString("Paddock"), 0U, QString("paddock"),
         tr("%1 is waiting for you").arg(shown(request["sandbox"])),
         m_readsMarkup ? body.toHtmlEscaped() : body,
         QStringList{"default", tr("Show"), "deny", tr("Deny"), "show", tr("Show")},
         QVariantMap{{"desktop-entry", "paddock"}}, -1},
        [this, id](const QVariant& notification) {
            if (m_byRequest.contains(id))
                m_byRequest[id].notification = notification.toUInt();
            else
                withdraw(notification.toUInt());
        });
}

void Notifier::withdraw(uint notification)
{
    if (notification != 0)
        ask("CloseNotification", {notification}, [](const QVariant&) {});
}

void Notifier::actionInvoked(uint notification, const QString& action)
{
    for (const auto& id : m_byRequest.keys()) {
        if (notification == 0 || m_byRequest[id].notification != notification)
            continue;
        if (action == "deny")
            m_api.call("request.deny", {{"id", id}});
        else
            emit showWanted(m_byRequest[id].sandbox);
    }
}

} // namespace paddock::ui
