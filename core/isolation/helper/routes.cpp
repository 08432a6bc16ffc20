#include "core/isolation/helper/routes.h"

#include "core/isolation/helper/netlink.h"

#include <linux/rtnetlink.h>
#include <net/if.h>
#include <span>

namespace paddock::isolation {
namespace {

void addAddress(Batch& batch, std::uint8_t family, std::span<const std::uint8_t> address)
{
    auto* message = batch.add(RTM_NEWADDR, NLM_F_CREATE,
                              ifaddrmsg{.ifa_family = family,
                                        .ifa_prefixlen = static_cast<std::uint8_t>(address.size() * 8),
                                        .ifa_flags = IFA_F_NODAD,
                                        .ifa_index = loopbackIndex});
    mnl_attr_put(message, IFA_LOCAL, address.size(), address.data());
}

void addDefaultRoute(Batch& batch, std::uint8_t family, std::uint8_t type)
{
    auto* message = batch.add(RTM_NEWROUTE, NLM_F_CREATE,
                              rtmsg{.rtm_family = family,
                                    .rtm_table = RT_TABLE_MAIN,
                                    .rtm_protocol = RTPROT_STATIC,
                                    .rtm_scope = RT_SCOPE_LINK,
                                    .rtm_type = type});
    mnl_attr_put_u32(message, RTA_OIF, loopbackIndex);
}

} // namespace

Result<> routeV4()
{
    Batch batch;
    batch.add(RTM_NEWLINK, 0,
              ifinfomsg{.ifi_index = loopbackIndex, .ifi_flags = IFF_UP, .ifi_change = IFF_UP});
    addAddress(batch, AF_INET, ownAddressV4);
    addDefaultRoute(batch, AF_INET, RTN_UNICAST);
    return batch.send(NETLINK_ROUTE, "setting up the sandbox's loopback device");
}

Result<> routeV6()
{
    Batch batch;
    addAddress(batch, AF_INET6, ownAddressV6);
    // IPv6 turns any other kind of route to the loopback device into "unreachable".
    addDefaultRoute(batch, AF_INET6, RTN_LOCAL);
    return batch.send(NETLINK_ROUTE, "setting up IPv6 in the sandbox");
}

} // namespace paddock::isolation
