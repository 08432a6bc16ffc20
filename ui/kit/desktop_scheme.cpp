#include "ui/kit/desktop_scheme.h"

#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusPendingCallWatcher>
#include <QDBusVariant>

namespace paddock::ui {
namespace {

constexpr auto portalService = "org.freedesktop.portal.Desktop";
constexpr auto portalPath = "/org/freedesktop/portal/desktop";
constexpr auto portalSettings = "org.freedesktop.portal.Settings";
constexpr auto appearanceGroup = "org.freedesktop.appearance";
constexpr auto schemeKey = "color-scheme";
constexpr uint prefersDark = 1;

} // namespace

DesktopScheme::DesktopScheme(QObject* parent) : QObject(parent)
{
    // Without an address, libdbus would launch a bus of its own.
    if (qEnvironmentVariableIsEmpty("DBUS_SESSION_BUS_ADDRESS"))
        return;
    qRegisterMetaType<QDBusVariant>();
    auto bus = QDBusConnection::sessionBus();
    bus.connect(portalService, portalPath, portalSettings, "SettingChanged", this,
                SLOT(settingChanged(QString, QString, QDBusVariant)));
    auto read = QDBusMessage::createMethodCall(portalService, portalPath, portalSettings, "Read");
    read.setArguments({appearanceGroup, schemeKey});
    connect(new QDBusPendingCallWatcher(bus.asyncCall(read), this), &QDBusPendingCallWatcher::finished, this,
            [this](const QDBusPendingCallWatcher* call) {
                settingRead(call->reply().arguments().value(0).value<QDBusVariant>());
            });
}

void DesktopScheme::settingChanged(const QString& group, const QString& key, const QDBusVariant& value)
{
    if (group == appearanceGroup && key == schemeKey)
        emit changed(value.variant().toUInt() == prefersDark);
}

void DesktopScheme::settingRead(const QDBusVariant& value)
{
    // Read wraps its answer twice. 0 is "no preference", which leaves what the desktop's palette said.
    if (const uint scheme = value.variant().value<QDBusVariant>().variant().toUInt())
        emit changed(scheme == prefersDark);
}

} // namespace paddock::ui
