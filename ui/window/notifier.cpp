#include "ui/window/notifier.h"

#include "ui/client/status.h"
#include "ui/kit/wording.h"
#include "ui/window/unseen_events.h"
#include "ui/window/waiting.h"

#include <QDBusMessage>
#include <QDBusPendingCallWatcher>

namespace paddock::ui {
namespace {

constexpr auto notificationService = "org.freedesktop.Notifications";
constexpr auto notificationPath = "/org/freedesktop/Notifications";
constexpr int longestNotifiedTarget = 200;
constexpr int mostNotesOfOne = 3;
constexpr int mostNotesOfAll = 10;
constexpr std::chrono::seconds notesPeriod(30);

} // namespace

Notifier::Notifier(Api& api, const State& state, const UnseenEvents& unseenEvents,
                   std::function<bool()> isUserHere, QObject* parent)
    : QObject(parent), m_api(api), m_state(state), m_unseenEvents(unseenEvents),
      m_isUserHere(std::move(isUserHere))
{
    // Without an address, libdbus would launch a bus of its own.
    const QString address = qEnvironmentVariable("DBUS_SESSION_BUS_ADDRESS");
    if (address.isEmpty())
        return;
    m_bus = QDBusConnection::connectToBus(address, address);
    m_bus->connect(notificationService, notificationPath, notificationService, "ActionInvoked", this,
                   SLOT(actionInvoked(uint, QString)));
    m_bus->connect(notificationService, notificationPath, notificationService, "ActivationToken", this,
                   SLOT(takeToken(uint, QString)));
    ask("GetCapabilities", {},
        [this](const QVariant& answer) { m_readsMarkup = answer.toStringList().contains("body-markup"); });
    connect(&state, &State::requestsChanged, this, &Notifier::update);
    connect(&unseenEvents, &UnseenEvents::changed, this, &Notifier::update);
    m_later.setSingleShot(true);
    m_later.setInterval(std::chrono::seconds(1));
    connect(&m_later, &QTimer::timeout, this, &Notifier::update);
}

Notifier::~Notifier()
{
    for (const auto& note : std::as_const(m_notes))
        withdraw(note.notification);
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

QMap<QString, Notifier::Note> Notifier::wanted() const
{
    QMap<QString, Note> notes;
    QStringList asking;
    for (const auto& request : waitingRequests(m_state)) {
        const QString sandbox = wireOf(request.sandbox);
        if (asking.contains(sandbox))
            continue;
        asking << sandbox;
        QString target = shown(request.target);
        if (target.size() > longestNotifiedTarget)
            target = target.left(longestNotifiedTarget) + "…";
        const QString who = request.process.empty() ? tr("A program") : shown(request.process);
        const auto* owner = m_state.findSandbox(request.sandbox);
        notes[wireOf(request.id)] = {
            sandbox, wireOf(request.id),
            tr("%1 asks you").arg(owner ? Status::desktopTitleOf(*owner) : shown(request.sandbox)),
            tr("%1 wants to %2 %3").arg(who, shown(request.verb), target)};
    }
    for (auto item = m_unseenEvents.items().begin(); item != m_unseenEvents.items().end(); ++item)
        notes["news " + QString::number(item->serial)] = {item.key(), {}, item->title, item->body};
    return notes;
}

void Notifier::update()
{
    const auto notes = wanted();
    for (const auto& key : m_notes.keys())
        if (!notes.contains(key))
            withdraw(m_notes.take(key).notification);
    for (auto note = notes.begin(); note != notes.end(); ++note) {
        if (const auto known = m_notes.find(note.key()); known != m_notes.end()) {
            known->sandbox = note->sandbox; // It may have been renamed.
            continue;
        }
        if (!note->request.isEmpty() && m_isUserHere())
            m_notes[note.key()] = *note;
        else if (mayInterrupt(note->sandbox))
            announce(note.key(), *note);
        else
            m_later.start();
    }
}

/// A sandbox can ask and give up again as fast as it likes, and a script can end sandboxes by the dozen.
bool Notifier::mayInterrupt(const QString& sandbox)
{
    m_recent.removeIf([](const auto& sent) { return sent.second.hasExpired(); });
    const auto own = std::ranges::count_if(m_recent, [&](const auto& sent) { return sent.first == sandbox; });
    if (own >= mostNotesOfOne || m_recent.size() >= mostNotesOfAll)
        return false;
    m_recent.append({sandbox, QDeadlineTimer(notesPeriod)});
    return true;
}

void Notifier::announce(const QString& key, const Note& note)
{
    m_notes[key] = note;
    QStringList actions{"default", tr("Show")};
    if (!note.request.isEmpty())
        actions << "deny" << tr("Deny");
    actions << "show" << tr("Show");
    ask("Notify",
        {QString("Paddock"), 0U, QString("paddock"), note.title,
         m_readsMarkup ? note.body.toHtmlEscaped() : note.body, actions,
         QVariantMap{{"desktop-entry", "paddock"}}, -1},
        [this, key](const QVariant& notification) {
            if (m_notes.contains(key))
                m_notes[key].notification = notification.toUInt();
            else
                withdraw(notification.toUInt());
        });
}

void Notifier::withdraw(uint notification)
{
    if (notification != 0)
        ask("CloseNotification", {notification}, [](const QVariant&) {});
}

/// It comes just before an action. A Wayland compositor lets the window come forward only with it.
void Notifier::takeToken(uint notification, const QString& token)
{
    if (notification != 0 &&
        std::ranges::count(std::as_const(m_notes), notification, &Note::notification) > 0)
        qputenv("XDG_ACTIVATION_TOKEN", token.toUtf8());
}

void Notifier::actionInvoked(uint notification, const QString& action)
{
    const auto found = std::ranges::find(std::as_const(m_notes), notification, &Note::notification);
    if (notification == 0 || found == m_notes.cend())
        return;
    if (action == "deny")
        m_api.call(api::RequestDeny{bytesOf(found->request)});
    else
        emit showWanted(QString(found->sandbox)); // A copy, since showing it removes the note.
}

} // namespace paddock::ui
