#include "tests/ui/window_test.h"

#include "ui/shell/notifier.h"
#include "ui/shell/tray.h"
#include "ui/shell/waiting.h"

#include <QDBusMessage>
#include <QDBusVirtualObject>
#include <QProcess>

namespace paddock::test {

/// A session bus of the test's own, with a notification service that reads markup.
class MockDesktop : public QDBusVirtualObject {
public:
    static constexpr auto service = "org.freedesktop.Notifications";
    static constexpr auto path = "/org/freedesktop/Notifications";

    MockDesktop()
    {
        const auto address = QString::fromStdString("unix:path=" + m_folder.path("bus"));
        m_busDaemon.start("dbus-daemon", {"--session", "--nofork", "--print-address", "--address", address});
        EXPECT_TRUE(m_busDaemon.waitForReadyRead());
        qputenv("DBUS_SESSION_BUS_ADDRESS", address.toUtf8());
        m_bus = QDBusConnection::connectToBus(address, "desktop");
        EXPECT_TRUE(m_bus->registerVirtualObject(path, this) && m_bus->registerService(service));
    }
    ~MockDesktop() override
    {
        qunsetenv("DBUS_SESSION_BUS_ADDRESS");
        m_bus->unregisterObject(path);
        m_busDaemon.kill();
        m_busDaemon.waitForFinished();
    }

    QString introspect(const QString& /*path*/) const override { return {}; }
    bool handleMessage(const QDBusMessage& message, const QDBusConnection& bus) override
    {
        QMetaObject::invokeMethod(this, [this, message] { calls[message.member()] << message.arguments(); });
        return bus.send(
            message.createReply(message.member() == "Notify" ? QVariant(7U) : QStringList{"body-markup"}));
    }
    void press(const QString& action)
    {
        m_bus->send(QDBusMessage::createSignal(path, service, "ActionInvoked") << 7U << action);
    }

    QMap<QString, QList<QVariantList>> calls;

private:
    TempFolder m_folder;
    QProcess m_busDaemon;
    std::optional<QDBusConnection> m_bus;
};

class Attention : public WindowTest {
protected:
    /// Chooses an entry of the tray's menu, once it is there.
    void chooseInTray(const QStringList& titles)
    {
        QAction* found = nullptr;
        ASSERT_TRUE(until([&] {
            const QMenu* menu = &window().findChild<ui::Tray*>()->menu();
            for (const auto& title : titles) {
                const auto actions = menu->actions();
                const auto action = std::ranges::find(actions, title, &QAction::text);
                if (action == actions.end())
                    return false;
                found = *action;
                menu = found->menu();
            }
            return true;
        }));
        found->trigger();
    }
    bool reaches(const QString& name, const QString& state)
    {
        return until([&] { return m_daemon.sandbox(name).value("state") == state; });
    }
};

TEST_F(Attention, TheTrayCountsRequestsAndPausesAndStopsSandboxes)
{
    m_daemon.run("other", "sleep 600");
    openOn("box", "curl -s docs.example.test; sleep 600");
    EXPECT_TRUE(
        until([&] { return window().findChild<ui::Tray*>()->toolTip() == "Paddock: 1 request waits"; }));
    chooseInTray({"box", "Pause"});
    EXPECT_TRUE(reaches("box", "suspended"));
    EXPECT_TRUE(reaches("other", "running"));
    chooseInTray({"box (paused)", "Resume"});
    EXPECT_TRUE(reaches("box", "running"));
    chooseInTray({"Stop all"});
    EXPECT_TRUE(reaches("box", "stopped") && reaches("other", "stopped"));
}

TEST_F(Attention, ANotificationShowsHostileTextAsTextAndCanDeny)
{
    MockDesktop desktop;
    ui::Api api(m_daemon.places());
    const ui::State state(api);
    bool isHere = true;
    ui::Notifier notifier(api, state, [&] { return isHere; }, nullptr);
    QString shownSandbox;
    QObject::connect(&notifier, &ui::Notifier::showWanted, [&](const QString& name) { shownSandbox = name; });
    api.start();
    m_daemon.run("seen", "curl -s docs.example.test");
    ASSERT_TRUE(until([&] { return waitingRequests(state).size() == 1; }));

    isHere = false;
    m_daemon.run("away", R"(paddock-ask run --reason why -- echo `printf '<b>\033[2J\342\200\256'`)");
    ASSERT_TRUE(until([&] { return !desktop.calls["Notify"].isEmpty(); }));
    const QVariantList notified = desktop.calls["Notify"].first();
    EXPECT_EQ(notified[3].toString(), "away is waiting for you");
    EXPECT_THAT(notified[4].toString().toStdString(), HasSubstr(R"(&lt;b&gt;\x1b[2J\u202e)"));

    ASSERT_TRUE(until([&] {
        desktop.press("show");
        return shownSandbox == "away";
    }));
    desktop.press("deny");
    m_daemon.finished("away");
    EXPECT_TRUE(until([&] { return desktop.calls["CloseNotification"].size() == 1; }));
    EXPECT_EQ(desktop.calls["Notify"].size(), 1);
    EXPECT_EQ(waitingRequests(state).size(), 1);
}

} // namespace paddock::test
