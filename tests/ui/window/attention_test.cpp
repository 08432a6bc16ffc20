#include "tests/ui/window/window_test.h"

#include "tests/ui/window/task_script.h"
#include "ui/window/notifier.h"
#include "ui/window/tray.h"
#include "ui/window/unseen_events.h"
#include "ui/window/waiting.h"

#include <QApplication>
#include <QDBusConnectionInterface>
#include <QDBusMessage>
#include <QDBusVirtualObject>
#include <QProcess>
#include <QTest>
#include <QWindow>

namespace paddock::test {

/// A program of the desktop, for as long as a test needs it.
class DesktopProgram : public QProcess {
public:
    DesktopProgram(const QString& name, const QStringList& words) { start(name, words); }
    ~DesktopProgram() override
    {
        kill();
        waitForFinished();
    }
};

/// A session bus of the test's own.
class PrivateBus {
public:
    PrivateBus()
    {
        EXPECT_TRUE(m_daemon.waitForReadyRead());
        qputenv("DBUS_SESSION_BUS_ADDRESS", m_address.toUtf8());
    }
    ~PrivateBus() { qunsetenv("DBUS_SESSION_BUS_ADDRESS"); }
    QDBusConnection connection() const
    {
        return QDBusConnection::connectToBus(m_address, "desktop" + m_address);
    }

private:
    TempFolder m_folder;
    QString m_address = QString::fromStdString("unix:path=" + m_folder.path("bus"));
    DesktopProgram m_daemon{"dbus-daemon",
                            {"--session", "--nofork", "--print-address", "--address", m_address}};
};

/// A notification service that reads markup.
class MockDesktop : public QDBusVirtualObject {
public:
    static constexpr auto service = "org.freedesktop.Notifications";
    static constexpr auto path = "/org/freedesktop/Notifications";

    MockDesktop()
    {
        EXPECT_TRUE(m_bus->registerVirtualObject(path, this) && m_bus->registerService(service));
    }
    ~MockDesktop() override { m_bus->unregisterObject(path); }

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
    PrivateBus m_private;
    std::optional<QDBusConnection> m_bus = m_private.connection();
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
    void pressEnterIn(const QString& name)
    {
        m_daemon.call("session.input",
                      {{"session", m_daemon.sandbox(name).value("session")}, {"data", "Cg=="}});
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
    chooseInTray({"Stop all", "Stop 2 sandboxes"});
    EXPECT_TRUE(reaches("box", "stopped") && reaches("other", "stopped"));
}

TEST_F(Attention, ANotificationShowsHostileTextAsTextAndCanDeny)
{
    MockDesktop desktop;
    ui::Api api(m_daemon.places());
    ui::State state(api);
    const ui::UnseenEvents unseenEvents(state, [](const QString&) { return true; }, nullptr);
    bool isHere = true;
    ui::Notifier notifier(api, state, unseenEvents, [&] { return isHere; }, nullptr);
    QString shownSandbox;
    QObject::connect(&notifier, &ui::Notifier::showWanted, [&](const QString& name) { shownSandbox = name; });
    api.start();
    m_daemon.run("seen", "curl -s docs.example.test");
    ASSERT_TRUE(until([&] { return waitingRequests(state).size() == 1; }));

    isHere = false;
    m_daemon.run("away", R"(paddock-ask run --reason why -- echo `printf '<b>\033[2J\342\200\256'`)");
    ASSERT_TRUE(until([&] { return !desktop.calls["Notify"].isEmpty(); }));
    const QVariantList notified = desktop.calls["Notify"].first();
    EXPECT_EQ(notified[3].toString(), "away asks you");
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

TEST_F(Attention, ABellOrAnEndIsToldOnceAndOnlyOfASandboxThatIsNotOnShow)
{
    MockDesktop desktop;
    const auto& notes = desktop.calls["Notify"];
    m_daemon.run("away", R"(read _; while printf '\033]9;<i>\342\200\256done\a'; do sleep 0.1; done)");
    m_daemon.run("stopped", "cat");
    m_daemon.run("failing", "read _; echo new > file; exit 3");
    openOn("here", R"(read _; printf '\aringing'; cat)");
    const auto* focused = QApplication::focusWidget();
    type("\n");
    ASSERT_TRUE(terminalShows("ringing"));
    m_daemon.call("sandbox.stop", {{"sandbox", "stopped"}});

    pressEnterIn("away");
    ASSERT_TRUE(until([&] { return m_daemon.sandbox("away").value("terminals")[0]["bells"].toInt() >= 3; }));
    pressEnterIn("failing");
    ASSERT_TRUE(until([&] { return notes.size() >= 2; }));
    ASSERT_EQ(notes.size(), 2);
    EXPECT_EQ(notes[0][3].toString(), "away wants your attention");
    EXPECT_EQ(notes[0][4].toString(), R"(sh says: “&lt;i&gt;\u202edone”)");
    EXPECT_FALSE(notes[0][5].toStringList().contains("deny"));
    EXPECT_EQ(notes[1][3].toString(), "failing has ended");
    EXPECT_EQ(notes[1][4].toString(), "sh ended with exit 3. 1 file to review.");
    EXPECT_EQ(QApplication::focusWidget(), focused);
    EXPECT_TRUE(window().windowTitle().startsWith("here"));
}

TEST_F(Attention, AQuestionAndTheEndOfATurnAreToldByTheirTask)
{
    MockDesktop desktop;
    const auto& notes = desktop.calls["Notify"];
    m_daemon.run("away", prompted("Fix <b>this</b> & that") + "read _; " + questioned("Which <i>one</i>?") +
                             "read _; " + replied("Both.") + "cat");
    openOn("here", "cat");
    chooseInTray({"Fix ‹b›this‹/b› ＆ that"});
    pressEnterIn("away");
    ASSERT_TRUE(until([&] { return notes.size() == 1; }));
    EXPECT_EQ(notes[0][3].toString(), "Fix ‹b›this‹/b› ＆ that asks you");
    EXPECT_EQ(notes[0][4].toString(), "sh says: “Which &lt;i&gt;one&lt;/i&gt;?”");
    pressEnterIn("away");
    ASSERT_TRUE(until([&] { return notes.size() == 2; }));
    EXPECT_EQ(notes[1][3].toString(), "Fix ‹b›this‹/b› ＆ that is done");
    EXPECT_EQ(notes[1][4].toString(), "sh says: “Both.”");
}

TEST_F(Attention, ASandboxThatAsksAgainAndAgainCannotFloodTheDesktop)
{
    MockDesktop desktop;
    ui::Api api(m_daemon.places());
    ui::State state(api);
    const ui::UnseenEvents unseenEvents(state, [](const QString&) { return true; }, nullptr);
    const ui::Notifier notifier(api, state, unseenEvents, [] { return false; }, nullptr);
    api.start();
    m_daemon.run("noisy", "for port in 81 82 83 84 85 86; do curl -s docs.example.test:$port; done");
    for (int port = 81; port <= 86; ++port) {
        ASSERT_TRUE(until([&] {
            const auto waiting = waitingRequests(state);
            return !waiting.empty() && waiting.front().target.ends_with(std::to_string(port));
        }));
        m_daemon.call("request.deny_all");
    }
    m_daemon.run("quiet", "curl -s docs.example.test");
    const auto& notes = desktop.calls["Notify"];
    ASSERT_TRUE(until([&] { return !notes.isEmpty() && notes.last()[3] == "quiet asks you"; }));
    EXPECT_EQ(notes.size(), 4);
}

TEST_F(Attention, ARealNotificationServerShowsTheWordsAndLeadsToTheSandbox)
{
    const PrivateBus bus;
    DesktopProgram dunst("dunst", {"-print"});
    ASSERT_TRUE(
        until([&] { return bus.connection().interface()->isServiceRegistered(MockDesktop::service); }));
    const auto control = [](const QStringList& words) {
        DesktopProgram program("dunstctl", words);
        program.waitForFinished();
        return program.readAll().trimmed();
    };
    m_daemon.run("away", R"(read _; printf '\033]777;notify;Tests;<b>3</b> fail\a'; cat)");
    openOn("here", "cat");
    pressEnterIn("away");
    ASSERT_TRUE(until([&] { return control({"count", "displayed"}) == "1"; }));
    EXPECT_TRUE(window().isActiveWindow());
    const auto listed = row(named<QAbstractItemView>(window(), "Projects and sandboxes"), "away");
    EXPECT_TRUE(listed.data(Qt::AccessibleDescriptionRole).toString().contains("rang the bell"));
    ASSERT_TRUE(until([&] {
        control({"action"});
        return window().windowTitle().startsWith("away");
    }));
    EXPECT_TRUE(until([&] { return control({"count", "displayed"}) == "0"; }));
    EXPECT_THAT(control({"history"}).toStdString(), HasSubstr("Tests: &lt;b&gt;3&lt;/b&gt; fail"));
}

TEST_F(Attention, TheIconJoinsARealTrayThatComesLaterAndLeadsToWhatWaits)
{
    ASSERT_FALSE(QSystemTrayIcon::isSystemTrayAvailable());
    m_daemon.run("away", R"(read _; printf '\a'; cat)");
    openOn("here", "cat");
    const DesktopProgram trayer("trayer", {"--edge", "bottom"});
    QWidget* icon = nullptr;
    ASSERT_TRUE(until([&] {
        for (auto* widget : QApplication::topLevelWidgets())
            if (widget->inherits("QSystemTrayIconSys") && widget->windowHandle()->isExposed())
                icon = widget;
        return icon != nullptr;
    }));
    const auto& tray = *window().findChild<QSystemTrayIcon*>();
    const QImage plain = tray.icon().pixmap(22).toImage();
    pressEnterIn("away");
    ASSERT_TRUE(until([&] { return tray.toolTip() == "Paddock\naway wants your attention"; }));
    EXPECT_NE(tray.icon().pixmap(22).toImage(), plain);
    QTest::mouseClick(icon, Qt::LeftButton);
    EXPECT_TRUE(
        until([&] { return window().windowTitle().startsWith("away") && tray.toolTip() == "Paddock"; }));
}

} // namespace paddock::test
