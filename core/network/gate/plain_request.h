#pragma once

#include "core/network/gate/dialer.h"
#include "core/policy/model/proxy.h"

namespace paddock::gate {

/// Stands in for a server on port 80: it takes one HTTP request, asks a proxy for it in the form that proxies
/// expect, and passes the reply on. Nothing after that request reaches the proxy, where it could name
/// another host.
class PlainRequest : public std::enable_shared_from_this<PlainRequest> {
public:
    /// Returns the socket to treat as the server's. Closing it ends everything.
    static Result<Socket> open(asio::io_context& io, const policy::Proxy& proxy,
                               const policy::Address& proxyAddress, const policy::Host& host);

    PlainRequest(asio::io_context& io, policy::Proxy proxy, const policy::Address& proxyAddress,
                 policy::Host host);

private:
    void readRequest();
    void dial();
    void sendBody();
    void awaitHangUp();
    void readReply();
    void passReply();
    void refuse(int status, const std::string& cause);
    void close();

    asio::io_context& m_io;
    policy::Proxy m_proxy;
    policy::Address m_proxyAddress;
    policy::Host m_host;
    Socket m_client;
    Socket m_server;
    std::string m_up;   ///< For the proxy.
    std::string m_down; ///< For the program.
    std::uint64_t m_bodyLeft = 0;
};

} // namespace paddock::gate
