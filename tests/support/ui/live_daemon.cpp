#include "tests/support/ui/live_daemon.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "tests/support/ui/driving.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/world.h"

namespace paddock::test {
namespace {

/// Any method, with parameters that nothing checks before the daemon does.
struct RawCall {
    static inline api::Method method{};
    api::Any params;

    void fields(auto& visit) { visit.rest(params); }
    using Reply = api::Any;
};

void callRaw(ui::Api& client, const QString& method, const QJsonObject& params, QObject* context,
             std::function<void(const Result<api::Any>&)> done)
{
    const std::string name = method.toStdString();
    RawCall::method = {name.c_str()};
    client.call(RawCall{anyJson(params)}, context, std::move(done));
    RawCall::method = {};
}

} // namespace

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
    post("daemon.stop");
    EXPECT_TRUE(until([&] { return !m_api.isConnected() && !sys::connectUnix(m_places.apiSocket()); }));
    if (testing::Test::HasFailure())
        std::cerr << "The daemon's log:\n" << sys::readFile(m_places.logFile()).value_or("");
}

void LiveDaemon::post(const QString& method, const QJsonObject& params)
{
    callRaw(m_api, method, params, &m_api, [](const auto&) {});
}

Result<QJsonValue> LiveDaemon::tryCall(const QString& method, const QJsonObject& params)
{
    std::optional<Result<api::Any>> reply;
    QObject waiter;
    callRaw(m_api, method, params, &waiter, [&](const Result<api::Any>& arrived) { reply = arrived; });
    if (!until([&] { return reply.has_value(); }))
        throw std::runtime_error("no reply to " + method.toStdString());
    return plainJson(TRY(std::move(*reply)));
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
