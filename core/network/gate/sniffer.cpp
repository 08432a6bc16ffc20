#include "core/network/gate/sniffer.h"

#include <poll.h>

namespace paddock::gate {
namespace {

/// A web client speaks at once. A mail client, for one, waits for its server.
constexpr auto clientsHeadStart = std::chrono::milliseconds(100);

void wakeAtBytes(Socket& socket, int count)
{
    ::setsockopt(socket.native_handle(), SOL_SOCKET, SO_RCVLOWAT, &count, sizeof count);
}

} // namespace

Sniffer::Sniffer(asio::io_context& io, RelayBuffers& buffers, Socket& client, Socket* server, Done done)
    : m_buffers(buffers), m_client(client), m_server(server), m_done(std::move(done)), m_timer(io)
{}

void Sniffer::start()
{
    const auto giveUp = [self = shared_from_this()](const ErrorCode& error) {
        if (!error && self->m_seen == 0)
            self->finish(Protocol::Unknown);
    };
    if (m_server) {
        m_server->async_wait(Socket::wait_read, giveUp);
    } else {
        m_timer.expires_after(clientsHeadStart);
        m_timer.async_wait(giveUp);
    }
    m_client.async_wait(Socket::wait_read, [self = shared_from_this()](const ErrorCode&) { self->look(); });
}

void Sniffer::look()
{
    if (!m_done)
        return;
    auto& buffer = m_buffers.buffer();
    const bool hasEnded = sys::waitFor(m_client.native_handle(), POLLRDHUP, 0);
    const long seen = ::recv(m_client.native_handle(), buffer.data(), buffer.size(), MSG_PEEK);
    if (seen == 0 || (seen < 0 && errno != EAGAIN))
        return finish(Protocol::Other);
    if (seen > 0) {
        const Protocol protocol = protocolOf({buffer.data(), static_cast<std::size_t>(seen)});
        if (protocol != Protocol::Unknown)
            return finish(protocol);
        if (hasEnded)
            return finish(Protocol::Other);
        // Its first line is more than the kernel or the buffer holds.
        if (seen == m_seen)
            return finish(Protocol::Web);
        m_seen = seen;
        wakeAtBytes(m_client, static_cast<int>(seen) + 1);
    }
    m_client.async_wait(Socket::wait_read, [self = shared_from_this()](const ErrorCode&) { self->look(); });
}

void Sniffer::finish(Protocol protocol)
{
    if (const Done done = m_done) {
        cancel();
        done(protocol);
    }
}

void Sniffer::cancel()
{
    if (!std::exchange(m_done, nullptr))
        return;
    ErrorCode ignored;
    m_timer.cancel();
    m_client.cancel(ignored);
    if (m_server)
        m_server->cancel(ignored);
    if (m_seen > 0)
        wakeAtBytes(m_client, 1);
}

} // namespace paddock::gate
