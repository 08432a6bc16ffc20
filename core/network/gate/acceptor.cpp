#include "core/network/gate/acceptor.h"

#include "core/network/gate/descriptor_budget.h"

#include <poll.h>

namespace paddock::gate {
namespace {

constexpr auto heldCheckInterval = std::chrono::milliseconds(200);
/// How many sockets may be traced to their owners to name one connection.
constexpr std::size_t maxCandidates = 16;

template <typename Value>
void fillIfEmpty(std::function<void(Value)>& callback)
{
    if (!callback)
        callback = [](const Value&) {};
}

} // namespace

Acceptor::Acceptor(asio::io_context& io, Descriptors descriptors, Rules rules, Observer observer,
                   Options options, std::shared_ptr<DescriptorBudget> budget)
    : m_surroundings{io, std::move(rules), std::move(observer), std::move(options)},
      m_budget(std::move(budget)),
      m_names(m_surroundings.options.limits.names,
              [this](const auto& address) { return m_surroundings.hasRuleFor(policy::Host(address)); }),
      m_sockets(std::move(descriptors.socketDiag)),
      m_owners(std::move(descriptors.proc), m_surroundings.options.hostPids),
      m_resolver(io, std::move(descriptors.resolverUdp), std::move(descriptors.resolverTcp), m_names,
                 [this] {
                     m_surroundings.observer.notice("This sandbox has looked up its limit of " +
                                                    std::to_string(m_names.limit()) +
                                                    " names, so new ones fail until it is restarted.");
                 }),
      m_listener(io, std::move(descriptors.gate), [this](Socket client) { admit(std::move(client)); }),
      m_heldTimer(io)
{
    noteOwnListener(m_listener.socket());
    fillIfEmpty(m_surroundings.observer.connect);
    fillIfEmpty(m_surroundings.observer.disconnect);
    fillIfEmpty(m_surroundings.observer.released);
    fillIfEmpty(m_surroundings.observer.notice);
    m_surroundings.holding = [this] { watchHeld(); };
    m_surroundings.ended = [this](std::uint64_t id) {
        if (m_lines.erase(id) > 0)
            m_budget->giveBack();
    };
}

void Acceptor::setRules(Rules rules)
{
    m_surroundings.rules = std::move(rules);
    reviewAll();
}

void Acceptor::reviewAll()
{
    for (const auto& line : lines())
        line.connection->review();
}

void Acceptor::decide(Hold hold, bool allow, std::string rule)
{
    if (const auto found = m_lines.find(hold.connection); found != m_lines.end()) {
        const auto connection = found->second.connection;
        connection->decide(hold, allow, std::move(rule));
    }
}

void Acceptor::measure(const std::function<void(Traffic)>& report) const
{
    for (const auto& [id, line] : m_lines)
        report(line.connection->traffic());
}

void Acceptor::closeAll()
{
    m_inboundConnections.close(std::nullopt);
    for (const auto& line : lines())
        line.connection->close(
            line.connection->isHeld() ? std::optional("the sandbox stopped while it waited") : std::nullopt);
}

void Acceptor::admit(Socket client)
{
    const auto flow = flowOf(client.native_handle());
    if (!flow)
        return resetAndClose(client);

    // The owner is looked for first, while it is most likely still waiting for the server.
    std::optional<Owner> owner;
    const auto socket = identify(*flow, owner);
    const auto connection = std::make_shared<Connection>(
        m_surroundings, ++m_lastId, std::move(client),
        Admission(m_names.hostAt(flow->destination), flow->destinationPort, m_surroundings.options),
        std::move(owner));

    if (auto refusal = takePlace())
        return connection->deny(std::move(*refusal));
    m_lines.emplace(m_lastId, Line{connection, socket});
    connection->review();
}

std::optional<SocketTable::Entry> Acceptor::identify(const Flow& flow, std::optional<Owner>& owner)
{
    if (const auto socket = m_sockets.find(flow)) {
        if (socket->inode != 0)
            owner = m_owners.find(socket->inode);
        return socket;
    }

    // Either the socket has gone, or the redirect changed its port. Then it is one of those with this
    // destination that we have not met, and if one process has them all, that is its owner.
    auto candidates = m_sockets.findByDestination(flow);
    for (const auto& [id, line] : m_lines)
        if (const auto& known = line.socket)
            std::erase_if(candidates, [&](const auto& candidate) { return candidate.inode == known->inode; });
    if (candidates.size() > maxCandidates)
        return std::nullopt;
    for (const auto& candidate : candidates) {
        const auto found = m_owners.find(candidate.inode);
        if (found && owner && found->pid != owner->pid) {
            owner.reset();
            break;
        }
        if (found)
            owner = found;
    }
    return candidates.size() == 1 ? std::optional(candidates.front()) : std::nullopt;
}

std::optional<std::string> Acceptor::takePlace()
{
    if (m_lines.size() < m_surroundings.options.limits.open && m_budget->take(m_lines.size()))
        return std::nullopt;
    return "limit: " + std::to_string(m_lines.size()) + " connections are already open";
}

// A held connection is not read, so Asio cannot wait for its end: it is readable all along.
void Acceptor::watchHeld()
{
    if (m_surroundings.held == 0 || std::exchange(m_watchingHeld, true))
        return;
    m_heldTimer.expires_after(heldCheckInterval);
    m_heldTimer.async_wait([this](const ErrorCode& error) {
        if (error)
            return;
        for (const auto& line : lines())
            if (line.connection->isHeld() && hasGivenUp(line))
                line.connection->close("the program gave up while it waited");
        m_watchingHeld = false;
        watchHeld();
    });
}

bool Acceptor::hasGivenUp(const Line& line)
{
    pollfd state{.fd = line.connection->clientSocket(), .events = POLLRDHUP};
    if (::poll(&state, 1, 0) <= 0)
        return false;
    if (state.revents & (POLLERR | POLLHUP))
        return true;
    // From here, a program that has said all and awaits the reply looks like one that closed the socket.
    // The kernel knows which it is.
    if (!line.socket)
        return false;
    const auto now = m_sockets.find(line.socket->flow);
    return !now || now->inode == 0;
}

std::vector<Acceptor::Line> Acceptor::lines() const
{
    std::vector<Line> all;
    all.reserve(m_lines.size());
    for (const auto& [id, line] : m_lines)
        all.push_back(line);
    return all;
}

} // namespace paddock::gate
