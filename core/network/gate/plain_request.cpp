#include "core/network/gate/plain_request.h"

#include "core/base/sys/sockets.h"
#include "core/base/text/words.h"
#include "core/network/gate/proxy_head.h"
#include "core/network/gate/proxy_tunnel.h"

#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>

namespace paddock::gate {
namespace {

constexpr std::size_t plainBufferSize = 32 << 10;

} // namespace

PlainRequest::PlainRequest(asio::io_context& io, policy::Proxy proxy, const policy::Address& proxyAddress,
                           policy::Host host)
    : m_io(io), m_proxy(std::move(proxy)), m_proxyAddress(proxyAddress), m_host(std::move(host)),
      m_client(io), m_server(io)
{}

Result<Socket> PlainRequest::open(asio::io_context& io, const policy::Proxy& proxy,
                                  const policy::Address& proxyAddress, const policy::Host& host)
{
    auto pair = TRY(sys::makeSocketPair());
    const auto request = std::make_shared<PlainRequest>(io, proxy, proxyAddress, host);
    request->m_client = TRY(adoptSocket(io, std::move(pair.first)));
    auto outer = TRY(adoptSocket(io, std::move(pair.second)));
    request->readRequest();
    return outer;
}

void PlainRequest::readRequest()
{
    asio::async_read_until(m_client, asio::dynamic_buffer(m_up, plainBufferSize), "\r\n\r\n",
                           [this, self = shared_from_this()](const ErrorCode& error, std::size_t size) {
                               if (error)
                                   return refuse(400, "its head is cut off or larger than 32 kB");
                               const std::string authority = m_host.withPort(80);
                               const auto request =
                                   rewriteForProxy(std::string_view(m_up).substr(0, size),
                                                   authority.substr(0, authority.rfind(':')));
                               if (!request)
                                   return refuse(400, request.error().message());
                               const std::string body = m_up.substr(size, request->bodySize);
                               m_bodyLeft = request->bodySize - body.size();
                               m_up = request->head + authorizationFor(m_proxy) + "\r\n" + body;
                               dial();
                           });
}

void PlainRequest::dial()
{
    const auto dialer =
        std::make_shared<Dialer>(m_io, Addresses{m_proxyAddress}, m_proxy.port,
                                 [this, self = shared_from_this()](Result<Dialer::Connected> proxy) {
                                     if (!proxy)
                                         return refuse(502, "the proxy cannot be reached");
                                     m_server = std::move(proxy->socket);
                                     sendBody();
                                 });
    dialer->start();
    awaitHangUp();
}

void PlainRequest::sendBody()
{
    const auto read = [this, self = shared_from_this()](const ErrorCode& error, std::size_t size) {
        if (error)
            return close();
        m_up.resize(size);
        m_bodyLeft -= size;
        sendBody();
    };
    if (!m_client.is_open())
        return close();
    asio::async_write(m_server, asio::buffer(m_up), [this, read](const ErrorCode& error, std::size_t) {
        if (error || m_bodyLeft == 0)
            return readReply();
        m_up.resize(std::min<std::uint64_t>(m_bodyLeft, plainBufferSize));
        m_client.async_read_some(asio::buffer(m_up), read);
    });
}

void PlainRequest::awaitHangUp()
{
    m_client.async_wait(Socket::wait_error, [this, self = shared_from_this()](const ErrorCode&) { close(); });
}

void PlainRequest::readReply()
{
    asio::async_read_until(m_server, asio::dynamic_buffer(m_down, plainBufferSize), "\r\n\r\n",
                           [this, self = shared_from_this()](const ErrorCode& error, std::size_t size) {
                               const int status = error ? 0 : statusOfReply(m_down);
                               if (status == 0)
                                   return refuse(502, "the proxy gave no HTTP reply");
                               // A proxy's own error page may quote the request, password included.
                               const auto head = text::lowerAscii(m_down.substr(0, size));
                               if (status == 407 || head.contains("\r\nx-squid-error:"))
                                   return refuse(502, "the proxy answered " + std::to_string(status));
                               passReply();
                           });
}

void PlainRequest::passReply()
{
    const auto read = [this, self = shared_from_this()](const ErrorCode& error, std::size_t size) {
        if (error)
            return close();
        m_down.resize(size);
        passReply();
    };
    asio::async_write(m_client, asio::buffer(m_down), [this, read](const ErrorCode& error, std::size_t) {
        if (error)
            return close();
        m_down.resize(plainBufferSize);
        m_server.async_read_some(asio::buffer(m_down), read);
    });
}

void PlainRequest::refuse(int status, const std::string& cause)
{
    const std::string body = "Paddock could not pass this request to the proxy: " + cause + ".\n";
    m_down = "HTTP/1.1 " + std::to_string(status) +
             " Not Passed On\r\nConnection: close\r\nContent-Length: " + std::to_string(body.size()) +
             "\r\n\r\n" + body;
    asio::async_write(m_client, asio::buffer(m_down),
                      [this, self = shared_from_this()](const ErrorCode&, std::size_t) { close(); });
}

void PlainRequest::close()
{
    ErrorCode ignored;
    m_client.close(ignored);
    m_server.close(ignored);
}

} // namespace paddock::gate
