#include "core/features/ports/forward.h"

#include "core/supervisor/sandboxes/inner_sockets.h"

#include <QPointer>
#include <QTimer>
#include <netinet/in.h>

namespace paddock::ports {
namespace {

/// More wait in the kernel's queue.
constexpr std::size_t mostConnecting = 32;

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

} // namespace

Result<std::unique_ptr<Forward>> Forward::open(supervisor::Run& run, std::uint16_t port,
                                               std::uint16_t hostPort)
{
    std::unique_ptr<Forward> forward(new Forward(run, port));
    const auto listening = forward->listen(hostPort);
    if (listening)
        return forward;
    const int errnum = listening.error().errnum();
    if (errnum != EADDRINUSE && errnum != EACCES)
        return fail(listening.error());
    return fail(Error::Code::Exists, "port " + std::to_string(hostPort) + " of this computer " +
                                         (errnum == EACCES ? "is reserved for root" : "is in use"));
}

Result<> Forward::listen(std::uint16_t hostPort)
{
    sockaddr_in four{AF_INET, htons(hostPort), {htonl(INADDR_LOOPBACK)}};
    m_listeners.push_back(TRY(listenOnHost(AF_INET, four)));
    m_hostPort = ntohs(four.sin_port);
    // A browser tries ::1 first for "localhost", so another server there would get its visits.
    sockaddr_in6 six{AF_INET6, four.sin_port, 0, in6addr_loopback};
    if (auto second = listenOnHost(AF_INET6, six))
        m_listeners.push_back(std::move(*second));
    else if (second.error().errnum() == EADDRINUSE)
        return fail(second.error());
    for (const auto& listener : m_listeners)
        m_watches.emplace_back(
            listener.get(), loop::FdWatch::Ready::ToRead, [this, socket = listener.get()] { accept(socket); },
            &m_run);
    setAccepting(true);
    return {};
}

void Forward::accept(int listener)
{
    const auto outer = std::make_shared<sys::UniqueFd>(::accept4(listener, nullptr, nullptr, SOCK_CLOEXEC));
    if (!*outer) {
        // Out of descriptors, the connection stays queued, and trying again at once would spin.
        setAccepting(false);
        return QTimer::singleShot(100, this, [this] { setAccepting(m_connecting < mostConnecting); });
    }
    setAccepting(++m_connecting < mostConnecting);
    supervisor::connectInside(m_run, m_port, [self = QPointer(this), outer](Result<sys::UniqueFd> inner) {
        if (!self)
            return;
        self->setAccepting(--self->m_connecting < mostConnecting);
        if (!inner || self->m_run.isEnding())
            return outer->reset();
        self->m_run.gate().relayInbound({self->m_hostPort, std::move(*outer), std::move(*inner)});
        self->m_onVisit();
    });
}

void Forward::setAccepting(bool accepting)
{
    for (auto& watch : m_watches)
        watch.setEnabled(accepting);
}

} // namespace paddock::ports
