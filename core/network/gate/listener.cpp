#include "core/network/gate/listener.h"

namespace paddock::gate {
namespace {

asio::ip::tcp protocolOf(int socket)
{
    int family = AF_INET;
    socklen_t size = sizeof family;
    ::getsockopt(socket, SOL_SOCKET, SO_DOMAIN, &family, &size);
    return family == AF_INET6 ? asio::ip::tcp::v6() : asio::ip::tcp::v4();
}

} // namespace

Listener::Listener(asio::io_context& io, sys::UniqueFd socket, std::function<void(Socket)> accepted)
    : m_io(io), m_socket(io, socket.release()), m_protocol(protocolOf(m_socket.native_handle())), m_retry(io),
      m_accepted(std::move(accepted))
{
    m_socket.native_non_blocking(true);
    wait();
}

void Listener::close()
{
    m_retry.cancel();
    ErrorCode ignored;
    m_socket.close(ignored);
}

void Listener::wait()
{
    if (!m_socket.is_open() || std::exchange(m_waiting, true))
        return;
    m_socket.async_wait(Watched::wait_read, [this](const ErrorCode& error) {
        m_waiting = false;
        if (!error && m_socket.is_open())
            acceptOne();
    });
}

// One for each turn of the loop, so that a flood of new connections cannot starve the open ones.
void Listener::acceptOne()
{
    sys::UniqueFd accepted(
        ::accept4(m_socket.native_handle(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (!accepted && errno != EAGAIN && errno != ECONNABORTED && errno != EINTR) {
        // Out of descriptors or memory. The connection stays queued, so trying again at once would spin.
        m_retry.expires_after(std::chrono::milliseconds(100));
        m_retry.async_wait([this](const ErrorCode& error) {
            if (!error)
                wait();
        });
        return;
    }
    if (accepted) {
        Socket socket(m_io);
        ErrorCode error;
        socket.assign(m_protocol, accepted.get(), error);
        if (!error) {
            accepted.release();
            m_accepted(std::move(socket));
        }
    }
    wait();
}

} // namespace paddock::gate
