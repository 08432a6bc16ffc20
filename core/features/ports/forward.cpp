#include "core/features/ports/forward.h"

#include <algorithm>
#include <netinet/in.h>

namespace paddock::ports {
namespace {

constexpr const char* forwardNotes = "forward ";

template <typename SocketAddress>
Result<sys::UniqueFd> listenOnHost(int family, SocketAddress& address)
{
    constexpr const char* operation = "opening a port on this computer";
    auto socket = TRY(sys::ownFd(::socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), operation));
    const int on = 1;
    ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    socklen_t size = sizeof address;
    TRY(check(::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), size), operation));
    TRY(check(::listen(socket.get(), SOMAXCONN), operation));
    TRY(check(::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size), operation));
    return socket;
}

/// Sets `hostPort` if it is 0.
Result<backend::Fds> listenOnLoopback(std::uint16_t& hostPort)
{
    backend::Fds listeners;
    sockaddr_in four{AF_INET, htons(hostPort), {htonl(INADDR_LOOPBACK)}};
    listeners.push_back(TRY(listenOnHost(AF_INET, four)));
    // A browser tries ::1 first for "localhost", so another server there would get its visits.
    sockaddr_in6 six{AF_INET6, four.sin_port, 0, in6addr_loopback};
    if (auto second = listenOnHost(AF_INET6, six))
        listeners.push_back(std::move(*second));
    else if (second.error().errnum() == EADDRINUSE)
        return fail(second.error());
    hostPort = ntohs(four.sin_port);
    return listeners;
}

} // namespace

Result<std::unique_ptr<Forward>> Forward::open(supervisor::Run& run, std::uint16_t port,
                                               std::uint16_t hostPort, bool forLogin)
{
    auto listeners = listenOnLoopback(hostPort);
    if (listeners)
        return std::unique_ptr<Forward>(new Forward(run, {port, hostPort, forLogin}, std::move(*listeners)));
    const int errnum = listeners.error().errnum();
    if (errnum != EADDRINUSE && errnum != EACCES)
        return fail(listeners.error());
    return fail(Error::Code::Exists, "port " + std::to_string(hostPort) + " of this computer " +
                                         (errnum == EACCES ? "is reserved for root" : "is in use"));
}

std::vector<std::unique_ptr<Forward>> Forward::adoptAll(supervisor::Run& run)
{
    std::vector<std::unique_ptr<Forward>> forwards;
    for (auto& [facts, listeners] : run.notes().recallAll<Facts>(forwardNotes))
        forwards.emplace_back(new Forward(run, facts, std::move(listeners)));
    return forwards;
}

Forward::Forward(supervisor::Run& run, Facts facts, backend::Fds listeners)
    : m_run(run), m_facts(facts), m_listeners(std::move(listeners))
{
    remember();
    backend::Fds copies;
    for (const auto& listener : m_listeners)
        copies.push_back(sys::duplicate(listener.get()).value());
    run.runner().send(runner::OpenForward{facts.port, facts.hostPort}, std::move(copies));
}

Forward::~Forward()
{
    if (m_run.isReleased())
        return;
    // Closing would not do, since keeper and runner have the sockets too.
    for (const auto& listener : m_listeners)
        ::shutdown(listener.get(), SHUT_RDWR);
    ignore(sys::catching([this] {
        m_run.runner().send(runner::CloseForward{m_facts.hostPort, m_closesConnections});
        m_run.notes().forget(forwardNotes + std::to_string(m_facts.hostPort));
    }));
}

void Forward::remember() const
{
    std::vector<int> fds(m_listeners.size());
    std::ranges::transform(m_listeners, fds.begin(), &sys::UniqueFd::get);
    m_run.notes().keep(forwardNotes + std::to_string(m_facts.hostPort), m_facts, fds);
}

void Forward::makeLasting()
{
    m_facts.forLogin = false;
    remember();
}

void Forward::onVisit(std::function<void()> callback)
{
    connect(&m_run, &supervisor::Run::visited, this,
            [this, callback = std::move(callback)](std::uint16_t visited) {
                if (visited == m_facts.hostPort)
                    callback();
            });
}

} // namespace paddock::ports
