#include "core/supervisor/runner/ports.h"

#include <netinet/in.h>
#include <poll.h>

namespace paddock::runner {
namespace {

/// More wait in the kernel's queue.
constexpr std::size_t mostConnecting = 32;

} // namespace

/// Tries the sockets of wire::SocketsMade in turn.
struct Ports::Dial {
    std::uint16_t port;
    Fds sockets;
    OnSocket done;
    std::size_t next = 0;
    Watch writable;
};

struct Ports::Forward {
    OpenForward ports;
    Fds listeners;
    std::vector<Watch> watches;
    std::optional<Timer> rest;
    std::size_t connecting = 0;

    void updateWatches() const
    {
        for (const auto& watch : watches)
            watch.setEnabled(connecting < mostConnecting && !(rest && rest->isActive()));
    }
};

void Ports::connectInside(std::uint16_t port, OnSocket done)
{
    m_parts.commands.makeSockets(0, [this, port, done = std::move(done)](Result<Fds> sockets) {
        if (!sockets)
            return done(fail(sockets.error()));
        attempt(*m_dials.insert(std::make_shared<Dial>(Dial{port, std::move(*sockets), done})).first,
                ECONNREFUSED);
    });
}

void Ports::attempt(const std::shared_ptr<Dial>& dial, int lastError)
{
    const auto finish = [this, weak = std::weak_ptr(dial)](Result<sys::UniqueFd> result) {
        const auto ended = weak.lock();
        m_dials.erase(ended);
        ended->done(std::move(result));
    };
    const std::size_t index = dial->next++;
    if (index == dial->sockets.size())
        return finish(
            fail(Error::system(lastError, "connecting to the sandbox's port", std::to_string(dial->port))));
    const int socket = dial->sockets[index].get();
    const sockaddr_in four{AF_INET, htons(dial->port), {htonl(INADDR_LOOPBACK)}};
    const sockaddr_in6 six{AF_INET6, htons(dial->port), 0, in6addr_loopback};
    const int begun = index == 0
                          ? m_keeper.connect(socket, reinterpret_cast<const sockaddr*>(&four), sizeof four)
                          : m_keeper.connect(socket, reinterpret_cast<const sockaddr*>(&six), sizeof six);
    if (begun != 0 && begun != EINPROGRESS)
        return attempt(dial, begun);
    dial->writable = {m_parts.loop, socket, POLLOUT,
                      [this, weak = std::weak_ptr(dial), index, socket, finish] {
                          const auto settled = weak.lock();
                          int number = 0;
                          socklen_t size = sizeof number;
                          ::getsockopt(socket, SOL_SOCKET, SO_ERROR, &number, &size);
                          if (number == 0)
                              finish(std::move(settled->sockets[index]));
                          else
                              attempt(settled, number);
                      }};
    dial->writable.setEnabled(true);
}

void Ports::leadInside(sys::UniqueFd client, std::uint16_t port)
{
    constexpr std::size_t mostBeingLed = 256;
    if (m_beingLed >= mostBeingLed)
        return;
    ++m_beingLed;
    m_parts.loop.post([this, port, outer = std::make_shared<sys::UniqueFd>(std::move(client))] {
        connectInside(port, [this, outer](Result<sys::UniqueFd> inner) {
            --m_beingLed;
            if (inner)
                m_network.gate().relayInbound({0, std::move(*outer), std::move(*inner)});
        });
    });
}

void Ports::openHostPort(const OpenHostPort& order, const Call& call)
{
    if (!m_hostPorts.insert(order.port).second)
        return call.finish({});
    m_parts.commands.makeSockets(order.port, [this, order, call](Result<Fds> listeners) {
        if (!listeners) {
            m_hostPorts.erase(order.port);
            return call.finish(fail(listeners.error()));
        }
        if (m_hostPorts.contains(order.port))
            m_network.gate().openHostPort({order.port, order.rule, std::move(*listeners)});
        call.finish({});
    });
}

void Ports::closeHostPort(std::uint16_t port)
{
    m_hostPorts.erase(port);
    m_network.gate().closeHostPort(port);
}

void Ports::openForward(const OpenForward& order, Fds listeners)
{
    const auto forward = m_forwards[order.hostPort] =
        std::make_shared<Forward>(Forward{order, std::move(listeners)});
    forward->rest.emplace(m_parts.loop, [rested = forward.get()] { rested->updateWatches(); });
    for (const auto& listener : forward->listeners)
        forward->watches.emplace_back(
            m_parts.loop, listener.get(), POLLIN,
            [this, weak = std::weak_ptr(forward), socket = listener.get()] { accept(weak.lock(), socket); });
    forward->updateWatches();
}

void Ports::closeForward(const CloseForward& order)
{
    m_forwards.erase(order.hostPort);
    if (order.withConnections)
        m_network.gate().closeInboundConnections(order.hostPort);
}

void Ports::accept(const std::shared_ptr<Forward>& forward, int listener)
{
    const auto outer = std::make_shared<sys::UniqueFd>(::accept4(listener, nullptr, nullptr, SOCK_CLOEXEC));
    // Out of descriptors, the connection stays queued, and trying again at once would spin.
    if (*outer)
        ++forward->connecting;
    else if (forward->rest)
        forward->rest->start(std::chrono::milliseconds(100));
    forward->updateWatches();
    if (!*outer)
        return;
    connectInside(
        forward->ports.port, [this, weak = std::weak_ptr(forward), outer](Result<sys::UniqueFd> inner) {
            const auto open = weak.lock();
            if (!open)
                return;
            --open->connecting;
            open->updateWatches();
            if (!inner)
                return outer->reset();
            m_network.gate().relayInbound({open->ports.hostPort, std::move(*outer), std::move(*inner)});
            m_parts.uplink.send(Visited{open->ports.hostPort});
        });
}

} // namespace paddock::runner
