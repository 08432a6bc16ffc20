// The real program on a desktop: later starts, the settings portal, a language, scaling and Wayland.
#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "tests/support/world/world.h"
#include "tests/ui/window/window_test.h"
#include "ui/kit/icons.h"
#include "ui/kit/painting.h"
#include "ui/window/instance.h"
#include "ui/window/translations.h"

#include <QApplication>
#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusVariant>
#include <QDBusVirtualObject>
#include <QDir>
#include <QJsonDocument>
#include <QLibraryInfo>
#include <QPainter>
#include <QProcess>
#include <QScreen>
#include <QTranslator>
#include <csignal>

namespace paddock::test {
namespace {

class Desktop : public WindowTest {
protected:
    sys::Child start(std::vector<std::string> arguments = {}, const std::string& folder = "/")
    {
        arguments.insert(arguments.begin(), program("paddock-gui"));
        return must(sys::spawn({.argv = arguments, .environment = m_environment, .folder = folder}));
    }
    /// Where the window is, by what it remembers.
    bool isOn(const char* kind, const QString& name)
    {
        return until([&] {
            const auto stored = sys::readFile(m_daemon.places().state + "/window.json").value_or("");
            return QJsonDocument::fromJson(QByteArray::fromStdString(stored)).object().value(kind) == name;
        });
    }

    sys::Environment m_environment = sys::currentEnvironment();
};

TEST_F(Desktop, ALaterStartHandsOverAndACrashLeavesNothingInTheWay)
{
    m_daemon.run("one", "cat");
    m_daemon.run("two", "cat");
    auto first = start({"--sandbox", "two"});
    ASSERT_TRUE(isOn("sandbox", "two"));
    EXPECT_EQ(start({"--sandbox", "one"}).wait(30000), 0);
    EXPECT_TRUE(isOn("sandbox", "one"));
    const TempFolder elsewhere;
    EXPECT_EQ(start({"."}, elsewhere.path()).wait(30000), 0);
    EXPECT_TRUE(isOn("project", QString::fromStdString(elsewhere.path())));

    first.signal(SIGSTOP);
    const auto refused = ui::Instance::claim(m_daemon.places(), {}, 200);
    ASSERT_FALSE(refused);
    EXPECT_THAT(refused.error().message(), HasSubstr("does not answer"));
    first.signal(SIGKILL);
    first.wait();

    auto left = start({"--sandbox", "two"});
    auto right = start({"--sandbox", "two"});
    EXPECT_TRUE(isOn("sandbox", "two"));
    std::optional<int> status;
    ASSERT_TRUE(until([&] { return (status = left.wait(0)) || (status = right.wait(0)); }));
    EXPECT_EQ(status, 0);
    EXPECT_NE(static_cast<bool>(left), static_cast<bool>(right)) << "of two at once, one stays";
}

/// A settings portal that says dark.
class MockPortal : public QDBusVirtualObject {
public:
    QString introspect(const QString& /*path*/) const override { return {}; }
    bool handleMessage(const QDBusMessage& message, const QDBusConnection& bus) override
    {
        const auto twice = QDBusVariant(QVariant::fromValue(QDBusVariant(1U)));
        return message.member() == "Read" && bus.send(message.createReply(QVariant::fromValue(twice)));
    }
};

TEST_F(Desktop, FollowsTheDesktopsSchemeAsItChanges)
{
    const TempFolder folder;
    const auto address = "unix:path=" + folder.path("bus");
    const auto server =
        must(sys::spawn({.argv = {"/usr/bin/dbus-daemon", "--session", "--address", address}}));
    ASSERT_TRUE(until([&] { return sys::connectUnix(folder.path("bus")).has_value(); }));
    auto bus = QDBusConnection::connectToBus(QString::fromStdString(address), "portal");
    MockPortal portal;
    const QString path = "/org/freedesktop/portal/desktop";
    ASSERT_TRUE(bus.registerVirtualObject(path, &portal) &&
                bus.registerService("org.freedesktop.portal.Desktop"));
    m_environment["DBUS_SESSION_BUS_ADDRESS"] = address;
    const auto gui = start();
    const auto looks = [](QRgb surface) {
        return until([&] {
            return QApplication::primaryScreen()->grabWindow(0, 400, 120, 1, 1).toImage().pixel(0, 0) ==
                   surface;
        });
    };
    EXPECT_TRUE(looks(0xff16191d));
    bus.send(QDBusMessage::createSignal(path, "org.freedesktop.portal.Settings", "SettingChanged")
             << "org.freedesktop.appearance" << "color-scheme" << QVariant::fromValue(QDBusVariant(0U)));
    EXPECT_TRUE(looks(0xffffffff));
    bus.unregisterObject(path);
}

QRect boundsOf(const QImage& image, const QColor& colour)
{
    QRect bounds;
    for (int y = 0; y < image.height(); ++y)
        for (int x = 0; x < image.width(); ++x)
            if (image.pixel(x, y) == colour.rgb())
                bounds |= QRect(x, y, 1, 1);
    return bounds;
}

TEST_F(Desktop, RunsOnWayland)
{
    m_daemon.run("one", R"(printf '\033[38;2;200;0;0m%070d\033[48;2;0;0;255m \033[m' 0; cat)");
    m_daemon.run("two", "cat");
    m_environment.erase("DISPLAY");
    m_environment["QT_QPA_PLATFORM"] = "wayland";
    const auto weston =
        must(sys::spawn({.argv = {"/usr/bin/weston", "--backend=headless-backend.so", "--use-pixman",
                                  "--socket=screen", "--scale=2", "--width=1600", "--height=1000", "--debug"},
                         .environment = m_environment}));
    ASSERT_TRUE(until([&] { return sys::exists(m_environment["XDG_RUNTIME_DIR"] + "/screen"); }));
    m_environment["WAYLAND_DISPLAY"] = "screen";
    m_environment["WAYLAND_DEBUG"] = "client";
    const TempFolder folder;
    const auto log = must(sys::openAt(AT_FDCWD, folder.path("log"), O_WRONLY | O_CREAT, 0600));
    const auto gui = must(sys::spawn({.argv = {program("paddock-gui"), "--sandbox", "two"},
                                      .environment = m_environment,
                                      .fds = {-1, -1, log.get()}}));
    const auto sent = [&](const char* words) {
        return until([&] { return folder.read("log").contains(words); });
    };
    EXPECT_TRUE(sent("set_app_id(\"paddock\")"));
    EXPECT_TRUE(sent("set_buffer_scale(2)"));
    EXPECT_TRUE(sent("set_title(\"two"));
    EXPECT_EQ(start({"--sandbox", "one"}).wait(30000), 0);
    EXPECT_TRUE(sent("set_title(\"one"));

    // The terminal's red text has to reach the blue cell after it. Qt measures fonts before it knows the
    // screen.
    m_environment.erase("WAYLAND_DEBUG");
    int gap = -1;
    ASSERT_TRUE(until([&] {
        const TempFolder pictures;
        must(sys::spawn({{"/usr/bin/weston-screenshooter"}, m_environment, pictures.path()})).wait(30000);
        const QDir taken(pictures.path().c_str());
        const QImage screen(taken.filePath(taken.entryList(QDir::Files).value(0)));
        const QRect text = boundsOf(screen, QColor(200, 0, 0));
        const QRect cell = boundsOf(screen, Qt::blue);
        gap = cell.isEmpty() ? -1 : std::abs(cell.left() - text.right()) / cell.width();
        return gap >= 0;
    }));
    EXPECT_EQ(gap, 0) << "cells between the text and its end";
}

TEST_F(Desktop, SpeaksALanguageThatIsInstalled)
{
    const TempFolder data;
    const auto source = data.write("paddock/translations/paddock_de.ts", R"(<TS version="2.1" language="de">
<context><name>paddock::ui::Sidebar</name>
<message><source>Secrets</source><translation>Geheimnisse</translation></message></context></TS>)");
    ASSERT_EQ(QProcess::execute(QLibraryInfo::path(QLibraryInfo::BinariesPath) + "/lrelease",
                                {"-silent", QString::fromStdString(source)}),
              0);
    qputenv("XDG_DATA_HOME", data.path().c_str());
    ui::installTranslations(QLocale("fr_FR"));
    EXPECT_TRUE(qApp->findChildren<QTranslator*>().isEmpty());
    ui::installTranslations(QLocale("de_AT"));
    qunsetenv("XDG_DATA_HOME");
    openWindow();
    click(window(), "Geheimnisse");
    EXPECT_TRUE(windowSays("No secrets yet"));
    qDeleteAll(qApp->findChildren<QTranslator*>());
}

TEST(Drawings, AreSharpAtEveryScaleAndTakeTheirInk)
{
    for (const qreal scale : {1.0, 1.5, 2.0}) {
        QImage image(QSize(40, 40) * scale, QImage::Format_RGB32);
        image.setDevicePixelRatio(scale);
        image.fill(Qt::white);
        QPainter painter(&image);
        ui::drawBox(painter, {3, 3, 33, 33}, Qt::white, Qt::black);
        ui::drawIcon(painter, {3, 3, 33, 33}, "stop", Qt::red);
        painter.end();
        // Across the middle: no grey beside the box's lines, and at most a pixel beside each edge of the
        // icon's.
        int black = 0;
        int red = 0;
        int pink = 0;
        for (int x = 0; x < image.width(); ++x) {
            const auto pixel = image.pixelColor(x, image.height() / 2);
            EXPECT_TRUE(pixel.red() == 255 || pixel == Qt::black) << scale << ' ' << x;
            black += pixel == Qt::black ? 1 : 0;
            red += pixel.red() == 255 && pixel.green() < 80 ? 1 : 0;
            pink += pixel.green() >= 80 && pixel.green() < 255 ? 1 : 0;
        }
        EXPECT_EQ(black, 2 * static_cast<int>(scale));
        EXPECT_GE(red, 2) << scale;
        EXPECT_LE(pink, 4) << scale;
    }
}

} // namespace
} // namespace paddock::test
