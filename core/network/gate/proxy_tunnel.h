#pragma once

#include "core/network/gate/dialer.h"
#include "core/policy/model/proxy.h"

namespace paddock::gate {

/// "Proxy-Authorization: …" with its line end, or nothing if the proxy has no account.
std::string authorizationFor(const policy::Proxy& proxy);
/// The status of an HTTP reply, or 0 if it is not one.
int statusOfReply(std::string_view head);

/// Reaches a destination through an HTTP proxy, with CONNECT. Nothing that the proxy says reaches the
/// sandbox or an error, except its status. Many proxies refuse a tunnel to port 80; the socket then leads to
/// a PlainRequest in its place.
class ProxyTunnel : public std::enable_shared_from_this<ProxyTunnel> {
public:
    struct Route {
        policy::Proxy proxy;
        policy::Host host;
        std::uint16_t port = 0;
    };
    using Done = std::function<void(Result<Socket>)>;

    /// `asker` is its name for `lookups`.
    ProxyTunnel(asio::io_context& io, Lookups& lookups, std::uint64_t asker, Route route, Done done);

    /// Calls `done` once, possibly before it returns, unless cancel() comes first.
    void start();
    void cancel();

private:
    void dial(const Addresses& addresses);
    void sendRequest();
    void readReply();
    void judgeReply();
    void giveUp(const std::string& cause);
    void finish(Result<Socket> result);

    asio::io_context& m_io;
    Lookups& m_lookups;
    std::uint64_t m_asker;
    Route m_route;
    Done m_done;
    std::shared_ptr<Dialer> m_dialer;
    Dialer::Connected m_proxy;
    asio::steady_timer m_timer;
    std::string m_message; ///< The request, and then the reply.
};

} // namespace paddock::gate
