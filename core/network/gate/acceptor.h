#pragma once

#include "core/network/gate/connection.h"
#include "core/network/gate/inbound_connections.h"
#include "core/network/gate/stub_resolver.h"

#include <set>

namespace paddock::gate {

/// Takes in one sandbox's connections, learns whose they are and where they lead, and keeps them within
/// the limits. After it is made, only the thread that runs `io` may use it, until that has stopped.
class Acceptor {
public:
    Acceptor(asio::io_context& io, Descriptors descriptors, Rules rules, Observer observer, Options options,
             std::shared_ptr<DescriptorBudget> budget);

    void setRules(Rules rules);
    void setInterceptor(std::shared_ptr<Interceptor> given) { m_context.interceptor = std::move(given); }
    void reviewAll();
    void decide(Hold hold, bool allow, std::string rule);
    void measure(const std::function<void(Traffic)>& report) const;
    void closeAll();
    void setProxies(const policy::Proxies& proxies) { m_context.options.proxies = proxies; }
    void setForbiddenPorts(const std::vector<std::uint16_t>& ports)
    {
        m_context.options.forbiddenPorts = ports;
    }

    void openHostPort(HostPort hostPort);
    void closeHostPort(std::uint16_t port);
    InboundConnections& inboundConnections() { return m_inboundConnections; }
    /// By port.
    std::vector<Listening> findListeners();

private:
    struct Accepted {
        std::shared_ptr<Connection> connection;
        std::optional<SocketTable::Entry> socket; ///< The program's end, if it was found.
        std::uint16_t hostPort = 0;               ///< Set if it leads to the machine's loopback.
    };

    void admit(Socket client);
    void admitToHost(Socket client, std::uint16_t port, const std::string& rule);
    bool leadsInside(const policy::Host& host, std::uint16_t port);
    void noteOwnListener(int socket);
    std::optional<SocketTable::Entry> identify(const Flow& flow, std::optional<Owner>& owner);
    std::optional<std::string> takePlace();
    void watchHeld();
    bool hasGivenUp(const Accepted& accepted);
    /// A copy, since connections leave the table as they end.
    std::vector<Accepted> allAccepted() const;

    ConnectionContext m_context;
    std::shared_ptr<DescriptorBudget> m_budget;
    NameTable m_names;
    SocketTable m_sockets;
    OwnerFinder m_owners;
    StubResolver m_resolver;
    Listener m_listener;
    asio::steady_timer m_heldTimer;
    bool m_watchingHeld = false;
    std::map<std::uint64_t, Accepted> m_accepted;
    std::uint64_t m_lastId = 0;
    std::multimap<std::uint16_t, std::unique_ptr<Listener>> m_hostPorts;
    InboundConnections m_inboundConnections{m_context.io, m_context.buffers, m_budget};
    /// Both by inode.
    std::set<std::uint32_t> m_ownListeners;
    std::map<std::uint32_t, Listening> m_knownListeners;
};

} // namespace paddock::gate
