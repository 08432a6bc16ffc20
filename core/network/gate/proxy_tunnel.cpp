#include "core/network/gate/proxy_tunnel.h"

#include "core/base/text/bytes.h"
#include "core/network/gate/plain_request.h"

#include <boost/asio/write.hpp>
#include <charconv>

namespace paddock::gate {
namespace {

constexpr auto proxyPatience = std::chrono::seconds(60);
constexpr std::size_t longestProxyReply = 32 << 10;

} // namespace

std::string authorizationFor(const policy::Proxy& proxy)
{
    if (proxy.user.empty() && proxy.password.empty())
        return {};
    return "Proxy-Authorization: Basic " + text::toBase64(proxy.user + ':' + proxy.password) + "\r\n";
}

int statusOfReply(std::string_view head)
{
    constexpr std::size_t start = std::string_view("HTTP/1.1 ").size();
    int status = 0;
    if (head.starts_with("HTTP/1.") && head.size() >= start + 3)
        std::from_chars(head.data() + start, head.data() + start + 3, status);
    return status;
}

ProxyTunnel::ProxyTunnel(asio::io_context& io, Lookups& lookups, std::uint64_t asker, Route route, Done done)
    : m_io(io), m_lookups(lookups), m_asker(asker), m_route(std::move(route)), m_done(std::move(done)),
      m_proxy{Socket(io), {}}, m_timer(io)
{}

void ProxyTunnel::start()
{
    const auto self = shared_from_this();
    m_timer.expires_after(proxyPatience);
    m_timer.async_wait([self](const ErrorCode& error) {
        if (!error && self->m_done)
            self->giveUp("it did not answer in time");
    });
    if (const auto& address = m_route.proxy.host.address())
        return dial({*address});
    m_lookups.resolve(m_route.proxy.host.text(), m_asker, [self](const Result<Addresses>& addresses) {
        if (!self->m_done)
            return;
        if (addresses)
            self->dial(*addresses);
        else
            self->giveUp(addresses.error().message());
    });
}

void ProxyTunnel::cancel()
{
    m_done = nullptr;
    m_timer.cancel();
    m_lookups.forget(m_route.proxy.host.text(), m_asker);
    if (m_dialer)
        std::exchange(m_dialer, nullptr)->cancel();
    resetAndClose(m_proxy.socket);
}

void ProxyTunnel::dial(const Addresses& addresses)
{
    m_dialer = std::make_shared<Dialer>(m_io, addresses, m_route.proxy.port,
                                        [self = shared_from_this()](Result<Dialer::Connected> proxy) {
                                            if (!proxy)
                                                return self->giveUp(proxy.error().message());
                                            self->m_proxy = std::move(*proxy);
                                            self->sendRequest();
                                        });
    m_dialer->start();
}

void ProxyTunnel::sendRequest()
{
    const std::string target = m_route.host.withPort(m_route.port);
    m_message = "CONNECT " + target + " HTTP/1.1\r\nHost: " + target + "\r\n" +
                authorizationFor(m_route.proxy) + "\r\n";
    asio::async_write(m_proxy.socket, asio::buffer(m_message),
                      [self = shared_from_this()](const ErrorCode& error, std::size_t) {
                          if (!self->m_done)
                              return;
                          if (error)
                              return self->giveUp(error.message());
                          self->m_message.clear();
                          self->readReply();
                      });
}

// A byte at a time, since what follows the reply, such as ssh's greeting, belongs to the program.
void ProxyTunnel::readReply()
{
    while (!m_message.ends_with("\r\n\r\n") && !m_message.ends_with("\n\n")) {
        char byte = 0;
        const auto count = ::recv(m_proxy.socket.native_handle(), &byte, 1, MSG_DONTWAIT);
        if (count < 0 && errno == EAGAIN)
            return m_proxy.socket.async_wait(Socket::wait_read,
                                             [self = shared_from_this()](const ErrorCode&) {
                                                 if (self->m_done)
                                                     self->readReply();
                                             });
        if (count <= 0 || m_message.size() == longestProxyReply)
            return giveUp("it gave no HTTP reply");
        m_message += byte;
    }
    judgeReply();
}

void ProxyTunnel::judgeReply()
{
    const int status = statusOfReply(m_message);
    if (status / 100 == 2)
        return finish(std::move(m_proxy.socket));
    if (status == 407)
        return giveUp(m_route.proxy.user.empty()
                          ? "it wants a password (407); write it as http://USER:PASSWORD@HOST:PORT"
                          : "it did not take the user and password as Basic authentication (407)");
    if (m_route.port == 80 && (status / 100 == 4 || status == 501))
        return finish(PlainRequest::open(m_io, m_route.proxy, m_proxy.address, m_route.host));
    giveUp(status == 0 ? "it gave no HTTP reply"
                       : "it answered " + std::to_string(status) +
                             "; if this host is reached without it, add the host to NO_PROXY");
}

void ProxyTunnel::giveUp(const std::string& cause)
{
    finish(fail(Error::Code::System, "going through the proxy " + m_route.proxy.text() + ": " + cause));
}

void ProxyTunnel::finish(Result<Socket> result)
{
    const Done done = std::move(m_done);
    cancel();
    done(std::move(result));
}

} // namespace paddock::gate
