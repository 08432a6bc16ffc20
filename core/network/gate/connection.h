#pragma once

#include "core/network/gate/admission.h"
#include "core/network/gate/dialer.h"
#include "core/network/gate/interceptor.h"
#include "core/network/gate/owner_finder.h"
#include "core/network/gate/proxy_tunnel.h"
#include "core/network/gate/relay.h"
#include "core/network/gate/sniffer.h"
#include "core/network/gate/socket_table.h"

namespace paddock::gate {

/// What the connections of one sandbox share. Only its gate thread uses it.
struct ConnectionContext {
    asio::io_context& io;
    Rules rules;
    Observer observer; ///< With no empty callback.
    Options options;
    Lookups lookups{io, options};
    RelayBuffers buffers;
    std::size_t held = 0;
    std::function<void()> holding;            ///< A connection has begun to wait.
    std::function<void(std::uint64_t)> ended; ///< A connection has reported its last event.
    std::shared_ptr<Interceptor> interceptor; ///< May be null.

    /// Whether any rule or secret covers the host, on any port.
    bool hasRuleFor(const policy::Host& host) const;
};

/// One connection from a sandbox, from its first verdict to its end:
///
///     Deciding ⇄ Held
///        ⇅
///     Resolving       Deciding → Dialing → Relaying → Closed
///
/// One that the interceptor wants is Intercepted as soon as its name is allowed. Whenever the interceptor
/// needs a server, it goes from Deciding to Dialing as above, and comes back. If that depends on what the
/// client speaks, it is Sniffing before the lookup and, if the client is still silent, again with the server
/// on the line.
///
/// Callers keep a reference to it during each call, since any of them may end it.
class Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(ConnectionContext& context, std::uint64_t id, Socket client, Admission admission,
               std::optional<Owner> owner);

    /// Acts on the rules as they are now. Starts a new connection, and may close an open one.
    void review();
    void decide(Hold hold, bool allow, std::string rule);
    /// Denies a connection that has not been allowed yet.
    void deny(std::string rule);
    /// Ends it in any state, resetting what is still open. But an error in finding the interceptor's server
    /// goes to the interceptor, which can explain it to the program.
    void close(std::optional<std::string> error);

    Traffic traffic() const;
    bool isHeld() const { return m_state == State::Held; }
    /// Valid while it is held.
    int clientSocket() { return m_client.native_handle(); }

private:
    enum class State { Deciding, Held, Sniffing, Resolving, Dialing, Relaying, Intercepted, Closed };

    void end(std::optional<std::string> error);
    void handOver(const Admission::Decision& decision);
    void sniff(std::optional<Socket> server);
    void onProtocol(Protocol protocol);
    void giveServerToInterceptor(Result<sys::UniqueFd> server);
    void enter(State state);
    void hold(const Admission::Decision& decision);
    void refuse(const Admission::Decision& decision);
    void resolve(const Admission::Decision& decision);
    void dial(const Admission::Decision& decision);
    void tunnel(const Result<policy::Proxy>& proxy, const policy::Address& checked);
    void carry(Dialer::Connected server);
    void relay(Socket server);
    Interceptor::Interest interest() const;
    Result<bool> checkFirstBytes(std::string_view bytes);
    void report(const Admission::Decision& decision);

    ConnectionContext& m_context;
    std::uint64_t m_id;
    Socket m_client;
    Admission m_admission;
    std::optional<Owner> m_owner;
    std::shared_ptr<InterceptedConnection> m_intercepted;
    Handover::OnServer m_onServer;
    bool m_reportedAllow = false;
    State m_state = State::Deciding;
    std::optional<policy::Address> m_heldAddress; ///< What the present hold is about, if not the name.
    std::string m_lookupRule;                     ///< What allowed the present lookup.
    Protocol m_protocol = Protocol::Unknown;
    bool m_hasSniffed = false;
    std::shared_ptr<Sniffer> m_sniffer;
    std::optional<Socket> m_waitingServer; ///< While Sniffing.
    std::shared_ptr<Dialer> m_dialer;
    std::shared_ptr<ProxyTunnel> m_tunnel;
    std::shared_ptr<Relay> m_relay;
};

} // namespace paddock::gate
