#include "core/isolation/helper/network.h"

#include "core/base/sys/files.h"
#include "core/isolation/helper/redirect.h"
#include "core/isolation/helper/routes.h"

#include <arpa/inet.h>
#include <linux/netlink.h>

namespace paddock::isolation {
namespace {

template <typename SocketAddress>
Result<sys::UniqueFd> serveOn(int family, int type, const SocketAddress& address)
{
    constexpr const char* operation = "opening the sandbox's gate";
    auto socket = TRY(sys::ownFd(::socket(family, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), operation));
    // A new namespace has bindv6only off, so an IPv6 socket takes both families.
    TRY(check(::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), operation));
    if (type == SOCK_STREAM)
        TRY(check(::listen(socket.get(), SOMAXCONN), operation));
    return socket;
}

Result<sys::UniqueFd> openSocketDiag()
{
    const int socket = ::socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (socket < 0 && errno == EPROTONOSUPPORT)
        return fail(Error::Code::Unsupported, "this kernel cannot tell which program owns a connection: use "
                                              "one that was built with CONFIG_INET_DIAG");
    return sys::ownFd(socket, "opening the sandbox's socket table");
}

} // namespace

Result<bool> routeAllToGate()
{
    TRY(routeV4());
    // Many hosts have IPv6 switched off. Their sandboxes go without it too.
    const bool withV6 = routeV6().has_value();
    TRY(redirectTcp(withV6));
    TRY(sys::writeFileAt(AT_FDCWD, "/proc/sys/net/ipv4/ip_unprivileged_port_start", "0"));
    return withV6;
}

Result<Endpoints> openEndpoints(bool withV6)
{
    const sockaddr_in gateV4{.sin_family = AF_INET, .sin_port = htons(gatePort)};
    const sockaddr_in6 gateV6{.sin6_family = AF_INET6, .sin6_port = htons(gatePort)};
    const sockaddr_in resolver{
        .sin_family = AF_INET, .sin_port = htons(dnsPort), .sin_addr = {::inet_addr(wire::resolverAddress)}};

    Endpoints endpoints;
    endpoints.gate =
        TRY(withV6 ? serveOn(AF_INET6, SOCK_STREAM, gateV6) : serveOn(AF_INET, SOCK_STREAM, gateV4));
    endpoints.resolverUdp = TRY(serveOn(AF_INET, SOCK_DGRAM, resolver));
    endpoints.resolverTcp = TRY(serveOn(AF_INET, SOCK_STREAM, resolver));
    endpoints.socketDiag = TRY(openSocketDiag());
    return endpoints;
}

} // namespace paddock::isolation
