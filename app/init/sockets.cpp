#include "app/init/sockets.h"

#include <netinet/in.h>

namespace paddock::init {
namespace {

template <typename SocketAddress>
Result<sys::UniqueFd> makeSocket(int family, const SocketAddress& address, bool listens)
{
    auto socket = TRY(sys::ownFd(::socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "socket"));
    if (!listens)
        return socket;
    const int on = 1;
    ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    TRY(check(::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), "bind"));
    TRY(check(::listen(socket.get(), SOMAXCONN), "listen"));
    return socket;
}

} // namespace

Result<> sendSockets(wire::Channel& daemon, const wire::MakeSockets& request)
{
    const std::uint16_t port = htons(request.listenOn);
    const auto four = makeSocket(AF_INET, sockaddr_in{AF_INET, port, {htonl(INADDR_LOOPBACK)}}, port != 0);
    const auto six = makeSocket(AF_INET6, sockaddr_in6{AF_INET6, port, 0, in6addr_loopback}, port != 0);
    if (!four)
        return daemon.send(wire::SocketsMade{four.error().errnum()});
    // Many hosts have no IPv6, which is no fault.
    if (!six && six.error().errnum() == EADDRINUSE)
        return daemon.send(wire::SocketsMade{EADDRINUSE});
    std::vector<int> fds{four->get()};
    if (six)
        fds.push_back(six->get());
    return daemon.send(wire::SocketsMade{}, fds);
}

} // namespace paddock::init
