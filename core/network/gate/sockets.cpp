#include "core/network/gate/sockets.h"

#include "core/base/sys/fd.h"

#include <netinet/tcp.h>

namespace paddock::gate {

asio::ip::tcp::endpoint toAsio(const policy::Address& address, std::uint16_t port)
{
    if (address.isV4())
        return {asio::ip::address_v4(address.v4()), port};
    return {asio::ip::address_v6(address.bytes()), port};
}

Result<Socket> adoptSocket(asio::io_context& io, sys::UniqueFd socket)
{
    TRY(sys::setNonBlocking(socket.get()));
    Socket adopted(io);
    ErrorCode error;
    // Asio needs the family only to make sockets and read addresses.
    adopted.assign(asio::ip::tcp::v4(), socket.get(), error);
    if (error)
        return fail(Error::system(error.value(), "watching a socket"));
    socket.release();
    return adopted;
}

void tuneForRelay(int socket)
{
    const auto set = [&](int level, int name, int value) {
        ::setsockopt(socket, level, name, &value, sizeof value);
    };
    // The ends have already chosen how to batch their writes.
    set(IPPROTO_TCP, TCP_NODELAY, 1);
    set(SOL_SOCKET, SO_OOBINLINE, 1);
    // Probes find peers that have gone. They also keep the redirect alive, which the kernel forgets after
    // a minute of silence on a half-closed connection.
    set(SOL_SOCKET, SO_KEEPALIVE, 1);
    set(IPPROTO_TCP, TCP_KEEPIDLE, 45);
    set(IPPROTO_TCP, TCP_KEEPINTVL, 45);
}

void resetAndClose(Socket& socket)
{
    if (!socket.is_open())
        return;
    const linger none{.l_onoff = 1, .l_linger = 0};
    ::setsockopt(socket.native_handle(), SOL_SOCKET, SO_LINGER, &none, sizeof none);
    ErrorCode ignored;
    socket.close(ignored);
}

bool isLocal(const policy::Address& address)
{
    // Only a local address can be bound. Any other failure leaves doubt, which counts as local.
    const auto endpoint = toAsio(address, 0);
    const sys::UniqueFd probe(::socket(endpoint.protocol().family(), SOCK_DGRAM | SOCK_CLOEXEC, 0));
    return !probe || ::bind(probe.get(), endpoint.data(), endpoint.size()) == 0 || errno != EADDRNOTAVAIL;
}

} // namespace paddock::gate
