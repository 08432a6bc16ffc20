#include "core/network/gate/socket_table.h"

#include <algorithm>
#include <arpa/inet.h>
#include <cstring>
#include <libmnl/libmnl.h>
#include <linux/inet_diag.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>

namespace paddock::gate {
namespace {

/// SO_ORIGINAL_DST and IP6T_SO_ORIGINAL_DST, whose headers clash with the C library's.
constexpr int originalDestinationOption = 80;

policy::Address addressFrom(int family, const void* raw)
{
    policy::Address::Bytes bytes = policy::Address::fromV4(0).bytes();
    const std::size_t size = family == AF_INET ? 4 : 16;
    std::memcpy(bytes.data() + bytes.size() - size, raw, size);
    return policy::Address(bytes);
}

void storeAddress(const policy::Address& address, void* raw)
{
    const std::size_t size = address.isV4() ? 4 : 16;
    std::memcpy(raw, address.bytes().data() + address.bytes().size() - size, size);
}

union SocketAddress {
    sockaddr any;
    sockaddr_in four;
    sockaddr_in6 six;

    policy::Address address() const
    {
        return any.sa_family == AF_INET ? addressFrom(AF_INET, &four.sin_addr)
                                        : addressFrom(AF_INET6, &six.sin6_addr);
    }
    std::uint16_t port() const { return ntohs(any.sa_family == AF_INET ? four.sin_port : six.sin6_port); }
};

SocketTable::Entry entryFrom(const inet_diag_msg& found)
{
    return {{addressFrom(found.idiag_family, found.id.idiag_src), ntohs(found.id.idiag_sport),
             addressFrom(found.idiag_family, found.id.idiag_dst), ntohs(found.id.idiag_dport)},
            found.idiag_inode};
}

} // namespace

std::optional<Flow> flowOf(int accepted)
{
    SocketAddress peer{};
    SocketAddress local{};
    SocketAddress original{};
    // Unlike getpeername, the option still answers after the peer has reset the connection.
    socklen_t size = sizeof local;
    if (::getsockname(accepted, &local.any, &size) != 0 ||
        ::getsockopt(accepted, SOL_SOCKET, SO_PEERNAME, &peer, &size) != 0)
        return std::nullopt;
    size = sizeof original;
    const int level = peer.address().isV4() ? SOL_IP : SOL_IPV6;
    if (::getsockopt(accepted, level, originalDestinationOption, &original, &size) != 0)
        return std::nullopt;
    if (original.address() == local.address())
        return std::nullopt;
    return Flow{peer.address(), peer.port(), original.address(), original.port()};
}

std::optional<Flow> loopbackFlowOf(int accepted)
{
    SocketAddress peer{};
    SocketAddress local{};
    socklen_t size = sizeof local;
    if (::getsockname(accepted, &local.any, &size) != 0 || ::getpeername(accepted, &peer.any, &size) != 0)
        return std::nullopt;
    return Flow{peer.address(), peer.port(), local.address(), local.port()};
}

std::vector<SocketTable::Entry> SocketTable::findListeners()
{
    const auto anyV4 = policy::Address::fromV4(INADDR_ANY);
    const std::array reachable{anyV4, policy::Address::fromV4(INADDR_LOOPBACK), policy::Address(),
                               addressFrom(AF_INET6, &in6addr_loopback)};
    auto entries = ask({.destination = anyV4}, AF_INET, true);
    std::ranges::copy(ask({}, AF_INET6, true), std::back_inserter(entries));
    std::erase_if(entries,
                  [&](const Entry& entry) { return std::ranges::count(reachable, entry.flow.source) == 0; });
    return entries;
}

std::optional<SocketTable::Entry> SocketTable::find(const Flow& flow)
{
    // An IPv4 question also finds an IPv6 socket that speaks IPv4, as Java's do.
    const auto entries = ask(flow, flow.destination.isV4() ? AF_INET : AF_INET6, false);
    return entries.empty() ? std::nullopt : std::optional(entries.front());
}

std::vector<SocketTable::Entry> SocketTable::findByDestination(const Flow& flow)
{
    std::vector<Entry> entries;
    for (const std::uint8_t family : {AF_INET, AF_INET6})
        for (const auto& entry : ask(flow, family, true))
            if (entry.inode != 0)
                entries.push_back(entry);
    return entries;
}

std::vector<SocketTable::Entry> SocketTable::ask(const Flow& flow, std::uint8_t family, bool dump)
{
    struct {
        nlmsghdr header;
        inet_diag_req_v2 body;
    } request{};
    request.header = {.nlmsg_len = sizeof request,
                      .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                      .nlmsg_flags = static_cast<std::uint16_t>(NLM_F_REQUEST | (dump ? NLM_F_DUMP : 0)),
                      .nlmsg_seq = ++m_sequence};
    request.body = {.sdiag_family = family,
                    .sdiag_protocol = IPPROTO_TCP,
                    .idiag_states = flow.destinationPort == 0 ? 1U << TCP_LISTEN
                                                              : ~(1U << TCP_LISTEN | 1U << TCP_TIME_WAIT)};
    auto& id = request.body.id;
    id.idiag_sport = dump ? 0 : htons(flow.sourcePort);
    id.idiag_dport = htons(flow.destinationPort);
    storeAddress(flow.source, id.idiag_src);
    storeAddress(flow.destination, id.idiag_dst);
    id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;

    std::vector<Entry> entries;
    if (::send(m_socket.get(), &request, sizeof request, MSG_DONTWAIT) < 0)
        return entries;
    // The kernel writes each part of its answer during the call before, so nothing here has to wait.
    for (;;) {
        alignas(nlmsghdr) char buffer[8192];
        sockaddr_nl sender{};
        socklen_t size = sizeof sender;
        int left = static_cast<int>(::recvfrom(m_socket.get(), buffer, sizeof buffer, MSG_DONTWAIT,
                                               reinterpret_cast<sockaddr*>(&sender), &size));
        if (left <= 0)
            break;
        for (const auto* reply = reinterpret_cast<const nlmsghdr*>(buffer);
             sender.nl_pid == 0 && mnl_nlmsg_ok(reply, left); reply = mnl_nlmsg_next(reply, &left)) {
            if (reply->nlmsg_seq != m_sequence)
                continue;
            if (reply->nlmsg_type != SOCK_DIAG_BY_FAMILY ||
                mnl_nlmsg_get_payload_len(reply) < sizeof(inet_diag_msg))
                return entries;
            // A miss on one socket can return a listener on its port, which has no destination.
            const auto entry = entryFrom(*static_cast<const inet_diag_msg*>(mnl_nlmsg_get_payload(reply)));
            if (entry.flow.destination == flow.destination &&
                entry.flow.destinationPort == flow.destinationPort)
                entries.push_back(entry);
            if (!dump)
                return entries;
        }
    }
    return entries;
}

} // namespace paddock::gate
