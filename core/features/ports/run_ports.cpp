#include "core/features/ports/run_ports.h"

#include "core/api/types/network_events.h"

#include <QDeadlineTimer>
#include <QPointer>

namespace paddock::ports {
namespace {

using namespace std::chrono_literals;

/// The kernel tells nobody of a new listener, so we look: less and less often while nothing changes.
constexpr std::chrono::milliseconds firstLook = 1s;
constexpr std::chrono::milliseconds rarestLook = 8s;
constexpr const char* listeningNote = "listening";
constexpr const char* hostPortsNote = "host ports";
using Grantors = std::map<std::uint16_t, std::map<std::string, std::string>>;
constexpr auto longestLogin = 10min;
/// After the browser has come back, it may still be sent on to a page that says so.
constexpr auto loginAfterVisit = 30s;

} // namespace

RunPorts::RunPorts(supervisor::Services& services, supervisor::Sandbox& sandbox)
    : QObject(sandbox.run()), m_services(services), m_run(*sandbox.run()), m_recorder(sandbox.recorder())
{
    m_lookPatience.setSingleShot(true);
    connect(&m_lookPatience, &QTimer::timeout, this, &RunPorts::answerLookers);
    connect(&m_nextLook, &QTimer::timeout, this, [this] {
        m_nextLook.start(std::min(2 * m_nextLook.intervalAsDuration(), rarestLook));
        look([] {});
    });
    m_nextLook.start(firstLook);

    m_listening = m_run.notes().recall<decltype(m_listening)>(listeningNote).value_or(m_listening);
    for (auto& forward : Forward::adoptAll(m_run)) {
        if (forward->isForLogin())
            watchLogin(*forward);
        const std::uint16_t hostPort = forward->hostPort();
        m_forwards.emplace(hostPort, std::move(forward));
    }
    for (const auto& [port, grantors] : m_run.notes().recall<Grantors>(hostPortsNote).value_or(Grantors())) {
        // The last daemon's order to close it may never have left.
        m_onceOpen.insert(port);
        if (grantors.empty())
            m_run.runner().send(runner::CloseHostPort{port});
        for (const auto& [grantor, rule] : grantors)
            addHostPort(port, grantor, rule, [](const Result<>&) {});
    }
}

void RunPorts::end()
{
    m_nextLook.stop();
    m_forwards.clear();
    answerLookers();
    for (const auto& [port, hostPort] : std::exchange(m_hostPorts, {}))
        for (const auto& done : hostPort.waiting)
            done(fail(Error::Code::State, "the sandbox has stopped"));
}

void RunPorts::look(std::function<void()> done)
{
    if (m_run.isEnding())
        return done();
    m_lookers.push_back(std::move(done));
    if (!m_lookPatience.isActive())
        m_lookPatience.start(1s);
    if (std::exchange(m_looking, true))
        return;
    m_run.runner().call(runner::ListListeners{},
                        [self = QPointer(this)](const Result<std::vector<gate::Listening>>& found) {
                            if (self)
                                self->onListeners(found.value_or(self->m_listening));
                        });
}

void RunPorts::onListeners(std::vector<gate::Listening> found)
{
    m_looking = false;
    // The list is the runner's word.
    constexpr std::size_t mostListeners = 4096;
    found.resize(std::min(found.size(), mostListeners));
    if (found != m_listening)
        m_run.notes().keep(listeningNote, found);
    for (const auto& listener : found)
        if (std::ranges::count(m_listening, listener) == 0 && !m_run.isEnding())
            m_recorder->record(
                api::ListenEvent{.port = listener.port, .pid = listener.pid, .process = listener.process});
    m_listening = std::move(found);
    answerLookers();
}

void RunPorts::answerLookers()
{
    m_lookPatience.stop();
    for (const auto& done : std::exchange(m_lookers, {}))
        done();
}

Result<Forward*> RunPorts::openForward(std::uint16_t port, std::uint16_t hostPort, bool forLogin)
{
    if (m_hostPorts.contains(port))
        return fail(Error::Code::Invalid,
                    "port " + std::to_string(port) + " of the sandbox already leads to this computer");
    if (m_forwards.size() >= mostForwards)
        return fail(Error::Code::Limit, "the sandbox already has 32 forwards; close one");
    auto forward = TRY(Forward::open(m_run, port, hostPort, forLogin));
    hostPort = forward->hostPort();
    m_recorder->record(
        api::ForwardEvent{.port = port, .hostPort = hostPort, .open = true, .login = forLogin});
    return m_forwards.emplace(hostPort, std::move(forward)).first->second.get();
}

Result<std::uint16_t> RunPorts::forward(std::uint16_t port, std::optional<std::uint16_t> hostPort)
{
    for (auto& [onHost, opened] : m_forwards) {
        if (opened->port() == port && hostPort.value_or(onHost) == onHost) {
            opened->makeLasting();
            return onHost;
        }
    }
    auto opened = openForward(port, hostPort.value_or(port), false);
    if (!opened && opened.error().code() == Error::Code::Exists) {
        if (hostPort)
            return fail(Error::Code::Exists, opened.error().message() + "; choose another");
        opened = openForward(port, 0, false);
    }
    return TRY(std::move(opened))->hostPort();
}

Result<> RunPorts::forwardForLogin(std::uint16_t port)
{
    if (const auto old = m_forwards.find(port); old != m_forwards.end() && old->second->port() == port) {
        if (!old->second->isForLogin())
            return {};
        dropForward(port);
    }
    const auto opened = openForward(port, port, true);
    if (!opened)
        return fail(opened.error().code(),
                    opened.error().message() +
                        ", so the login could not come back; free it, or log in with a code");
    watchLogin(**opened);
    return {};
}

// It is over when its server has gone, a while after the browser came back, or when the user never does.
void RunPorts::watchLogin(Forward& forward)
{
    struct Login {
        QDeadlineTimer end{longestLogin};
        bool hadServer = false;
    };
    const auto login = std::make_shared<Login>();
    forward.onVisit([login] {
        login->hadServer = true;
        login->end = std::min(login->end, QDeadlineTimer(loginAfterVisit));
    });
    const auto judge = [this, login, watched = QPointer(&forward), port = forward.port()] {
        if (!watched || !m_forwards.at(port)->isForLogin())
            return;
        const bool hasServer = std::ranges::count(m_listening, port, &gate::Listening::port) > 0;
        if (login->end.hasExpired() || (login->hadServer && !hasServer))
            dropForward(port);
        login->hadServer = login->hadServer || hasServer;
    };
    auto* timer = new QTimer(&forward);
    connect(timer, &QTimer::timeout, this, [this, judge] { look(judge); }, Qt::QueuedConnection);
    timer->start(500ms);
}

void RunPorts::dropForward(std::uint16_t hostPort)
{
    const auto entry = m_forwards.extract(hostPort);
    m_recorder->record(api::ForwardEvent{
        .port = entry.mapped()->port(), .hostPort = hostPort, .login = entry.mapped()->isForLogin()});
}

Result<> RunPorts::closeForward(std::uint16_t hostPort)
{
    if (!m_forwards.contains(hostPort))
        return fail(
            Error::Code::NotFound,
            "port " + std::to_string(hostPort) +
                " of this computer does not lead to this sandbox; `paddock ports` lists those that do");
    m_forwards.at(hostPort)->closeConnections();
    dropForward(hostPort);
    return {};
}

Result<> RunPorts::checkHostPort(std::uint16_t port) const
{
    const std::string name = "port " + std::to_string(port);
    if (std::ranges::count(m_services.forbiddenPorts, port) > 0)
        return fail(Error::Code::Invalid, name + " is Paddock's own, and can never be granted");
    if (std::ranges::any_of(m_forwards, [&](const auto& entry) { return entry.second->port() == port; }))
        return fail(Error::Code::Invalid, name + " is forwarded the other way; close that first");
    return {};
}

void RunPorts::addHostPort(std::uint16_t port, const std::string& grantor, const std::string& rule,
                           const loop::Done<>& done)
{
    if (const auto possible = checkHostPort(port); !possible)
        return done(possible);
    const auto [entry, isNew] = m_hostPorts.try_emplace(port);
    entry->second.grantors[grantor] = rule;
    m_onceOpen.insert(port);
    rememberHostPorts();
    if (!isNew && entry->second.waiting.empty())
        return done({});
    entry->second.waiting.push_back(done);
    if (isNew)
        m_run.runner().call(runner::OpenHostPort{port, rule},
                            std::bind_front(&RunPorts::onHostPortListening, this, port));
}

void RunPorts::rememberHostPorts() const
{
    Grantors grantors;
    for (const auto port : m_onceOpen)
        grantors[port] = {};
    for (const auto& [port, hostPort] : m_hostPorts)
        grantors[port] = hostPort.grantors;
    m_run.notes().keep(hostPortsNote, grantors);
}

void RunPorts::onHostPortListening(std::uint16_t port, const Result<runner::Done>& opened)
{
    HostPort& hostPort = m_hostPorts.at(port);
    const auto waiting = std::exchange(hostPort.waiting, {});
    Result<> outcome;
    if (!opened && opened.error().errnum() == EADDRINUSE)
        outcome =
            fail(Error::Code::Exists, "port " + std::to_string(port) +
                                          " is in use inside the sandbox; stop the program that has it");
    else if (!opened)
        outcome = fail(opened.error());
    if (!outcome || hostPort.grantors.empty()) {
        m_hostPorts.erase(port);
        m_run.runner().send(runner::CloseHostPort{port});
        rememberHostPorts();
    }
    for (const auto& done : waiting)
        done(outcome);
}

void RunPorts::removeHostPort(std::uint16_t port, const std::string& grantor)
{
    const auto entry = m_hostPorts.find(port);
    if (entry == m_hostPorts.end())
        return;
    entry->second.grantors.erase(grantor);
    if (entry->second.grantors.empty() && entry->second.waiting.empty()) {
        m_hostPorts.erase(entry);
        m_run.runner().send(runner::CloseHostPort{port});
    }
    rememberHostPorts();
}

} // namespace paddock::ports
