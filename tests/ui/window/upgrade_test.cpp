#include "core/api/types/release.h"
#include "core/base/sys/files.h"
#include "tests/support/world/world.h"
#include "tests/ui/window/window_test.h"

#include <QRegularExpression>
#include <unistd.h>

namespace paddock::test {
namespace {

using Upgrade = WindowTest;

TEST_F(Upgrade, AnOlderDaemonIsNamedAndRestartedUnderAnAgentButNotUnderAPool)
{
    openWindow();
    named<QAbstractButton>(window(), "Try it");
    EXPECT_FALSE(wordsIn(window()).contains("daemon is still"));
    m_daemon.post("daemon.stop");
    ASSERT_TRUE(windowSays("daemon has stopped"));

    // The real daemon, with every digit of its version made 0.
    const QByteArray version = QByteArray::fromStdString(std::string(api::release()));
    const QByteArray older = QString(version).replace(QRegularExpression("\\d"), "0").toUtf8();
    auto bytes = QByteArray::fromStdString(must(sys::readFile(program("paddockd"), 1 << 30)));
    const TempFolder folder;
    must(sys::writeFileAt(AT_FDCWD, folder.path("paddockd"),
                          bytes.replace(version + '\0', older + '\0').toStdString(), 0755));
    for (const char* name : {"paddock-helper", "paddock-init", "paddock-keeper", "paddock-runner"})
        ASSERT_EQ(::symlink(program(name).c_str(), folder.path(name).c_str()), 0);
    sys::SpawnOptions options{.environment = sys::currentEnvironment()};
    options.argv = {folder.path("paddockd"), "--background"};
    ASSERT_EQ(must(sys::spawn(options)).wait(), 0);

    ASSERT_TRUE(windowSays("daemon is still " + older + ", and this window is " + version));
    ASSERT_TRUE(until([&] { return m_daemon.api().isConnected(); }));
    m_daemon.run("agent", "cat");
    m_daemon.call("pool.create", {{"pool", "warm"}, {"size", 1}, {"context", m_daemon.context()}});
    screenshot(window(), "older-daemon");
    click(window(), "Restart the daemon");
    ASSERT_TRUE(windowSays("was not restarted"));
    EXPECT_TRUE(windowSays("cut short a pool"));

    m_daemon.call("pool.remove", {{"pool", "warm"}});
    ASSERT_TRUE(until([&] { return m_daemon.call("daemon.status")["running"].toInt() == 1; }));
    click(window(), "Restart the daemon");
    EXPECT_TRUE(until([&] {
        const auto status = m_daemon.tryCall("daemon.status");
        return status && (*status)["version"].toString() == version;
    }));
    EXPECT_TRUE(until([&] { return !wordsIn(window()).contains("daemon"); }));
    EXPECT_EQ(m_daemon.sandbox("agent")["state"].toString(), "running");
}

} // namespace
} // namespace paddock::test
