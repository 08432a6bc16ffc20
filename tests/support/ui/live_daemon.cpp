#include "tests/support/ui/live_daemon.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "tests/support/ui/driving.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/world.h"

namespace paddock::test {

LiveDaemon::LiveDaemon()
    : m_places(must(sys::Places::from({{"PADDOCK_HOME", m_home.path()}}))), m_api(m_places)
{
    // The client would look for the daemon beside the test program, so the command line starts it.
    ::setenv("PADDOCK_HOME", m_home.path().c_str(), 1);
    sys::SpawnOptions options{.environment = sys::currentEnvironment(), .fds = {-1, -1, 2}};
    options.argv = {program("paddock"), "daemon", "start"};
    if (must(sys::spawn(options)).wait() != 0)
        throw std::runtime_error("the daemon did not start");
    m_api.start();
    if (!until([&] { return m_api.isConnected(); }))
        throw std::runtime_error("the daemon's WebSocket does not answer");
}

LiveDaemon::~LiveDaemon()
{
    m_api.call("daemon.stop", {});
    EXPECT_TRUE(until([&] { return !m_api.isConnected() && !sys::connectUnix(m_places.apiSocket()); }));
    if (testing::Test::HasFailure())
        std::cerr << "The daemon's log:\n" << sys::readFile(m_places.logFile()).value_or("");
}

ui::Api::Reply LiveDaemon::tryCall(const QString& method, const QJsonObject& params)
{
    std::optional<ui::Api::Reply> reply;
    QObject waiter;
    m_api.call(method, params, &waiter, [&](const ui::Api::Reply& arrived) { reply = arrived; });
    if (!until([&] { return reply.has_value(); }))
        throw std::runtime_error("no reply to " + method.toStdString());
    return *reply;
}

QJsonValue LiveDaemon::call(const QString& method, const QJsonObject& params)
{
    return must(tryCall(method, params));
}

QJsonObject LiveDaemon::context() const
{
    QJsonObject environment{{"TERM", "xterm-256color"}};
    for (const auto& [name, value] : sys::currentEnvironment())
        if (name != "TERM")
            environment[QString::fromStdString(name)] = QString::fromStdString(value);
    return {{"cwd", QString::fromStdString(m_project.path())}, {"env", environment}, {"umask", 022}};
}

QJsonObject LiveDaemon::run(const QString& name, const QString& script, const QJsonObject& extra)
{
    QJsonObject params{{"context", context()},
                       {"name", name},
                       {"command", QJsonArray{"sh", "-c", script}},
                       {"terminal", QJsonObject{{"rows", 24}, {"cols", 80}}}};
    for (const auto& key : extra.keys())
        params[key] = extra[key];
    return call("sandbox.create", params)["sandbox"].toObject();
}

QJsonObject LiveDaemon::sandbox(const QString& name)
{
    return call("sandbox.get", {{"sandbox", name}}).toObject();
}

QJsonObject LiveDaemon::finished(const QString& name)
{
    if (!until([&] { return sandbox(name)["state"] == "stopped"; }))
        throw std::runtime_error(name.toStdString() + " did not stop");
    return sandbox(name);
}

} // namespace paddock::test
