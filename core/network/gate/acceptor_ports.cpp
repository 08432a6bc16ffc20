#include "core/network/gate/acceptor.h"

#include <algorithm>
#include <sys/stat.h>

namespace paddock::gate {
namespace {

constexpr std::size_t mostListenersShown = 64;

} // namespace

void Acceptor::noteOwnListener(int socket)
{
    struct stat status{};
    if (::fstat(socket, &status) == 0)
        m_ownListeners.insert(static_cast<std::uint32_t>(status.st_ino));
}

bool Acceptor::leadsInside(const policy::Host& host, std::uint16_t port)
{
    return std::ranges::count(m_context.options.loopbackNames, host.text()) > 0 &&
           std::ranges::any_of(m_sockets.findListeners(), [&](const auto& entry) {
               return entry.flow.sourcePort == port && !m_ownListeners.contains(entry.inode);
           });
}

void Acceptor::openHostPort(HostPort hostPort)
{
    for (auto& socket : hostPort.listeners) {
        noteOwnListener(socket.get());
        tuneForRelay(socket.get());
        m_hostPorts.emplace(
            hostPort.port,
            std::make_unique<Listener>(m_context.io, std::move(socket),
                                       [this, port = hostPort.port, rule = hostPort.rule](Socket client) {
                                           admitToHost(std::move(client), port, rule);
                                       }));
    }
}

void Acceptor::closeHostPort(std::uint16_t port)
{
    while (auto entry = m_hostPorts.extract(port)) {
        entry.mapped()->close();
        // Its last wait may be queued already, so it goes after that.
        asio::post(m_context.io, [last = std::move(entry.mapped())] {});
    }
    for (const auto& accepted : allAccepted())
        if (accepted.hostPort == port)
            accepted.connection->close("closed, because the port is no longer granted");
}

void Acceptor::admitToHost(Socket client, std::uint16_t port, const std::string& rule)
{
    std::optional<Owner> owner;
    const auto flow = loopbackFlowOf(client.native_handle());
    const auto socket = flow ? identify(*flow, owner) : std::nullopt;
    const auto connection =
        std::make_shared<Connection>(m_context, ++m_lastId, std::move(client),
                                     Admission::toHostPort(port, rule, m_context.options), std::move(owner));
    if (auto refusal = takePlace())
        return connection->deny(std::move(*refusal));
    m_accepted.emplace(m_lastId, Accepted{connection, socket, port});
    connection->review();
}

std::vector<Listening> Acceptor::findListeners()
{
    std::map<std::uint16_t, std::uint32_t> inodes;
    for (const auto& entry : m_sockets.findListeners())
        if (!m_ownListeners.contains(entry.inode))
            inodes.emplace(entry.flow.sourcePort, entry.inode);

    // Finding an owner is slow, so it is done once for each socket.
    std::map<std::uint32_t, Listening> known;
    std::vector<Listening> listeners;
    for (const auto& [port, inode] : inodes) {
        if (listeners.size() == mostListenersShown)
            break;
        if (const auto old = m_knownListeners.find(inode); old != m_knownListeners.end())
            listeners.push_back(old->second);
        else if (const auto owner = m_owners.find(inode))
            listeners.push_back({port, owner->pid, owner->name});
        else
            listeners.push_back({port});
        known.emplace(inode, listeners.back());
    }
    m_knownListeners = std::move(known);
    return listeners;
}

} // namespace paddock::gate
