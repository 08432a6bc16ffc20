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
    : m_context{io, std::move(rules), std::move(observer), std::move(options)}, m_budget(std::move(budget)),
      m_names(m_context.options.limits.names,
              [this](const auto& address) { return m_context.hasRuleFor(policy::Host(address)); }),
      m_sockets(std::move(descriptors.socketDiag)),
      m_owners(std::move(descriptors.proc), m_context.options.hostPids),
      m_resolver(io, std::move(descriptors.resolverUdp), std::move(descriptors.resolverTcp), m_names,
                 m_context.lookups, m_context.rules,
                 [this] {
                     m_context.observer.notice("This sandbox has looked up its limit of " +
                                               std::to_string(m_names.limit()) +
                                               " names, so new ones fail until it is restarted.");
                 }),
      m_listener(io, std::move(descriptors.gate), [this](Socket client) { admit(std::move(client)); }),
      m_heldTimer(io)
{
    noteOwnListener(m_listener.socket());
    fillIfEmpty(m_context.observer.connect);
    fillIfEmpty(m_context.observer.disconnect);
    fillIfEmpty(m_context.observer.released);
    fillIfEmpty(m_context.observer.notice);
    m_context.holding = [this] { watchHeld(); };
    m_context.ended = [this](std::uint64_t id) {
        if (m_accepted.erase(id) > 0)
            m_budget->giveBack();
    };
}

void Acceptor::setRules(Rules rules)
{
    m_context.rules = std::move(rules);
    reviewAll();
}

void Acceptor::reviewAll()
{
    for (const auto& accepted : allAccepted())
        accepted.connection->review();
}

void Acceptor::decide(Hold hold, bool allow, std::string rule)
{
    if (const auto found = m_accepted.find(hold.connection); found != m_accepted.end()) {
        const auto connection = found->second.connection;
        connection->decide(hold, allow, std::move(rule));
    }
}

void Acceptor::measure(const std::function<void(Traffic)>& report) const
{
    for (const auto& [id, accepted] : m_accepted)
        report(accepted.connection->traffic());
}

void Acceptor::closeAll()
{
    m_inboundConnections.close(std::nullopt);
    for (const auto& accepted : allAccepted())
        accepted.connection->close(accepted.connection->isHeld()
                                       ? std::optional("the sandbox stopped while it waited")
                                       : std::nullopt);
}

void Acceptor::admit(Socket client)
{
    const auto flow = flowOf(client.native_handle());
    if (!flow)
        return resetAndClose(client);

    const auto host = m_names.hostAt(flow->destination);
    if (leadsInside(host, flow->destinationPort))
        return m_context.options.leadInside(sys::UniqueFd(client.release()), flow->destinationPort);

    // The owner is looked for first, while it is most likely still waiting for the server.
    std::optional<Owner> owner;
    const auto socket = identify(*flow, owner);
    const auto connection = std::make_shared<Connection>(
        m_context, ++m_lastId, std::move(client), Admission(host, flow->destinationPort, m_context.options),
        std::move(owner));

    if (auto refusal = takePlace())
        return connection->deny(std::move(*refusal));
    m_accepted.emplace(m_lastId, Accepted{connection, socket});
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
    for (const auto& [id, accepted] : m_accepted)
        if (const auto& known = accepted.socket)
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
    if (m_accepted.size() < m_context.options.limits.open && m_budget->take(m_accepted.size()))
        return std::nullopt;
    return "limit: " + std::to_string(m_accepted.size()) + " connections are already open";
}

// A held connection is not read, so Asio cannot wait for its end: it is readable all along.
void Acceptor::watchHeld()
{
    if (m_context.held == 0 || std::exchange(m_watchingHeld, true))
        return;
    m_heldTimer.expires_after(heldCheckInterval);
    m_heldTimer.async_wait([this](const ErrorCode& error) {
        if (error)
            return;
        for (const auto& accepted : allAccepted())
            if (accepted.connection->isHeld() && hasGivenUp(accepted))
                accepted.connection->close("the program gave up while it waited");
        m_watchingHeld = false;
        watchHeld();
    });
}

bool Acceptor::hasGivenUp(const Accepted& accepted)
{
    pollfd state{.fd = accepted.connection->clientSocket(), .events = POLLRDHUP};
    if (::poll(&state, 1, 0) <= 0)
        return false;
    if (state.revents & (POLLERR | POLLHUP))
        return true;
    // From here, a program that has said all and awaits the reply looks like one that closed the socket.
    // The kernel knows which it is.
    if (!accepted.socket)
        return false;
    const auto now = m_sockets.find(accepted.socket->flow);
    return !now || now->inode == 0;
}

std::vector<Acceptor::Accepted> Acceptor::allAccepted() const
{
    std::vector<Accepted> all;
    all.reserve(m_accepted.size());
    for (const auto& [id, accepted] : m_accepted)
        all.push_back(accepted);
    return all;
}

} // namespace paddock::gate
