#include "core/isolation/helper/redirect.h"

#include "core/base/sys/files.h"
#include "core/isolation/helper/netlink.h"
#include "core/isolation/helper/network.h"
#include "core/isolation/helper/routes.h"

#include <arpa/inet.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/rtnetlink.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/udp.h>
#include <span>

namespace paddock::isolation {
namespace {

using Bytes = std::span<const std::uint8_t>;

constexpr const char* tableName = "paddock";
constexpr const char* outputChain = "output";
constexpr const char* preroutingChain = "prerouting";
constexpr int destinationNatPriority = -100;

/// Attributes that are added while it lives go inside it.
class Nest {
public:
    Nest(nlmsghdr* message, std::uint16_t type)
        : m_message(message), m_start(mnl_attr_nest_start(message, type))
    {}
    Nest(const Nest&) = delete;
    Nest& operator=(const Nest&) = delete;
    ~Nest() { mnl_attr_nest_end(m_message, m_start); }

private:
    nlmsghdr* m_message;
    nlattr* m_start;
};

void putNumber(nlmsghdr* message, std::uint16_t type, std::uint32_t number)
{
    mnl_attr_put_u32(message, type, htonl(number));
}

template <typename Number>
Bytes bytesOf(const Number& number)
{
    return {reinterpret_cast<const std::uint8_t*>(&number), sizeof number};
}

enum class Place : std::uint16_t { First = 0, Last = NLM_F_APPEND };

nlmsghdr* addObject(Batch& batch, std::uint8_t family, std::uint16_t type, Place place = Place::Last)
{
    return batch.add(NFNL_SUBSYS_NFTABLES << 8 | type, NLM_F_CREATE | static_cast<std::uint16_t>(place),
                     nfgenmsg{.nfgen_family = family});
}

/// Adds a rule to a chain. Its expressions pass values in register 1.
class Rule {
public:
    Rule(Batch& batch, std::uint8_t family, const char* chain = outputChain, Place place = Place::Last)
        : m_message(startRule(batch, family, chain, place)), m_expressions(m_message, NFTA_RULE_EXPRESSIONS)
    {}

    Rule& ifMeta(std::uint32_t key, std::uint8_t value) { return ifMeta(key, bytesOf(value), NFT_CMP_EQ); }

    Rule& ifMeta(std::uint32_t key, Bytes value, nft_cmp_ops comparison)
    {
        expression("meta", [&] {
            putNumber(m_message, NFTA_META_KEY, key);
            putNumber(m_message, NFTA_META_DREG, NFT_REG_1);
        });
        return compare(value, comparison);
    }

    /// Compares what the routes say about the destination.
    Rule& ifRoute(nft_fib_result fact, std::uint32_t value, nft_cmp_ops comparison)
    {
        expression("fib", [&] {
            putNumber(m_message, NFTA_FIB_RESULT, fact);
            putNumber(m_message, NFTA_FIB_FLAGS, NFTA_FIB_F_DADDR);
            putNumber(m_message, NFTA_FIB_DREG, NFT_REG_1);
        });
        return compare(bytesOf(value), comparison);
    }

    Rule& ifPort(std::uint16_t port)
    {
        return ifPayload(NFT_PAYLOAD_TRANSPORT_HEADER, offsetof(udphdr, dest), bytesOf(htons(port)));
    }

    /// Whether the destination address starts with these bytes.
    Rule& ifDestination(std::uint8_t family, Bytes prefix)
    {
        ifMeta(NFT_META_NFPROTO, family);
        return ifPayload(NFT_PAYLOAD_NETWORK_HEADER,
                         family == NFPROTO_IPV4 ? offsetof(iphdr, daddr) : offsetof(ip6_hdr, ip6_dst),
                         prefix);
    }

    void accept()
    {
        expression("immediate", [&] {
            putNumber(m_message, NFTA_IMMEDIATE_DREG, NFT_REG_VERDICT);
            const Nest data(m_message, NFTA_IMMEDIATE_DATA);
            const Nest verdict(m_message, NFTA_DATA_VERDICT);
            putNumber(m_message, NFTA_VERDICT_CODE, NF_ACCEPT);
        });
    }

    void redirectTo(std::uint16_t port)
    {
        load(bytesOf(htons(port)));
        expression("redir", [&] { putNumber(m_message, NFTA_REDIR_REG_PROTO_MIN, NFT_REG_1); });
    }

    void sendTo(in_addr_t address)
    {
        load(bytesOf(address));
        expression("nat", [&] {
            putNumber(m_message, NFTA_NAT_TYPE, NFT_NAT_DNAT);
            putNumber(m_message, NFTA_NAT_FAMILY, NFPROTO_IPV4);
            putNumber(m_message, NFTA_NAT_REG_ADDR_MIN, NFT_REG_1);
        });
    }

private:
    static nlmsghdr* startRule(Batch& batch, std::uint8_t family, const char* chain, Place place)
    {
        auto* message = addObject(batch, family, NFT_MSG_NEWRULE, place);
        mnl_attr_put_strz(message, NFTA_RULE_TABLE, tableName);
        mnl_attr_put_strz(message, NFTA_RULE_CHAIN, chain);
        return message;
    }

    template <typename Fill>
    void expression(const char* name, Fill fill)
    {
        const Nest element(m_message, NFTA_LIST_ELEM);
        mnl_attr_put_strz(m_message, NFTA_EXPR_NAME, name);
        const Nest data(m_message, NFTA_EXPR_DATA);
        fill();
    }

    void load(Bytes value)
    {
        expression("immediate", [&] {
            putNumber(m_message, NFTA_IMMEDIATE_DREG, NFT_REG_1);
            const Nest data(m_message, NFTA_IMMEDIATE_DATA);
            mnl_attr_put(m_message, NFTA_DATA_VALUE, value.size(), value.data());
        });
    }

    Rule& ifPayload(nft_payload_bases header, std::size_t offset, Bytes value)
    {
        expression("payload", [&] {
            putNumber(m_message, NFTA_PAYLOAD_BASE, header);
            putNumber(m_message, NFTA_PAYLOAD_OFFSET, offset);
            putNumber(m_message, NFTA_PAYLOAD_LEN, value.size());
            putNumber(m_message, NFTA_PAYLOAD_DREG, NFT_REG_1);
        });
        return compare(value, NFT_CMP_EQ);
    }

    Rule& compare(Bytes value, nft_cmp_ops comparison)
    {
        expression("cmp", [&] {
            putNumber(m_message, NFTA_CMP_SREG, NFT_REG_1);
            putNumber(m_message, NFTA_CMP_OP, comparison);
            const Nest data(m_message, NFTA_CMP_DATA);
            mnl_attr_put(m_message, NFTA_DATA_VALUE, value.size(), value.data());
        });
        return *this;
    }

    nlmsghdr* m_message;
    Nest m_expressions;
};

void addChain(Batch& batch, std::uint8_t family, const char* name, nf_inet_hooks when)
{
    mnl_attr_put_strz(addObject(batch, family, NFT_MSG_NEWTABLE), NFTA_TABLE_NAME, tableName);

    auto* chain = addObject(batch, family, NFT_MSG_NEWCHAIN);
    mnl_attr_put_strz(chain, NFTA_CHAIN_TABLE, tableName);
    mnl_attr_put_strz(chain, NFTA_CHAIN_NAME, name);
    mnl_attr_put_strz(chain, NFTA_CHAIN_TYPE, "nat");
    putNumber(chain, NFTA_CHAIN_POLICY, NF_DROP);
    const Nest hook(chain, NFTA_CHAIN_HOOK);
    putNumber(chain, NFTA_HOOK_HOOKNUM, when);
    putNumber(chain, NFTA_HOOK_PRIORITY, static_cast<std::uint32_t>(destinationNatPriority));
}

} // namespace

Result<> redirectTcp(bool withV6)
{
    const std::uint8_t family = withV6 ? NFPROTO_INET : NFPROTO_IPV4;
    const nfgenmsg transaction{.res_id = htons(NFNL_SUBSYS_NFTABLES)};
    constexpr std::uint8_t loopbackV4[] = {IN_LOOPBACKNET};

    Batch batch;
    batch.add(NFNL_MSG_BATCH_BEGIN, 0, transaction);
    addChain(batch, family, outputChain, NF_INET_LOCAL_OUT);
    Rule(batch, family).ifDestination(NFPROTO_IPV4, loopbackV4).accept();
    Rule(batch, family).ifDestination(NFPROTO_IPV4, ownAddressV4).accept();
    Rule(batch, family).ifDestination(NFPROTO_IPV6, in6addr_loopback.s6_addr).accept();
    Rule(batch, family).ifDestination(NFPROTO_IPV6, ownAddressV6).accept();
    Rule(batch, family).ifMeta(NFT_META_L4PROTO, IPPROTO_TCP).redirectTo(gatePort);
    batch.add(NFNL_MSG_BATCH_END, 0, transaction);

    auto sent = batch.send(NETLINK_NETFILTER, "redirecting the sandbox's connections");
    const int number = sent ? 0 : sent.error().errnum();
    if (number == ENOENT || number == EOPNOTSUPP || number == EPROTONOSUPPORT || number == EAFNOSUPPORT)
        return fail(Error::Code::Unsupported,
                    "this kernel cannot redirect connections with nftables: run \"sudo modprobe -a nf_tables "
                    "nft_chain_nat nft_redir\", or reboot if the kernel was just upgraded");
    return sent;
}

Result<> redirectContainers(bool withV6)
{
    const std::uint8_t family = withV6 ? NFPROTO_INET : NFPROTO_IPV4;
    const nfgenmsg transaction{.res_id = htons(NFNL_SUBSYS_NFTABLES)};

    Batch batch;
    batch.add(NFNL_MSG_BATCH_BEGIN, 0, transaction);
    Rule(batch, family, outputChain, Place::First)
        .ifMeta(NFT_META_OIF, bytesOf(loopbackIndex), NFT_CMP_NEQ)
        .accept();
    // For IPv6 every address is local.
    Rule(batch, family, outputChain, Place::First)
        .ifMeta(NFT_META_NFPROTO, NFPROTO_IPV4)
        .ifRoute(NFT_FIB_RESULT_ADDRTYPE, RTN_LOCAL, NFT_CMP_EQ)
        .accept();
    addChain(batch, family, preroutingChain, NF_INET_PRE_ROUTING);
    const auto arriving = [&] { return Rule(batch, family, preroutingChain); };
    arriving().ifMeta(NFT_META_IIF, bytesOf(loopbackIndex), NFT_CMP_EQ).accept();
    arriving().ifRoute(NFT_FIB_RESULT_ADDRTYPE, RTN_LOCAL, NFT_CMP_EQ).accept();
    arriving().ifRoute(NFT_FIB_RESULT_OIF, loopbackIndex, NFT_CMP_NEQ).accept();
    arriving()
        .ifMeta(NFT_META_NFPROTO, NFPROTO_IPV4)
        .ifPort(dnsPort)
        .sendTo(::inet_addr(wire::resolverAddress));
    arriving().ifMeta(NFT_META_L4PROTO, IPPROTO_TCP).redirectTo(gatePort);
    batch.add(NFNL_MSG_BATCH_END, 0, transaction);

    const auto sent = batch.send(NETLINK_NETFILTER, "redirecting the containers' connections");
    if (!sent && sent.error().errnum() == ENOENT)
        return fail(Error::Code::Unsupported,
                    "this kernel cannot redirect containers' connections: run \"sudo "
                    "modprobe -a nft_fib_inet nft_nat\"");
    TRY(Result<>(sent));
    // The resolver has a loopback address.
    return sys::writeFileAt(AT_FDCWD, "/proc/sys/net/ipv4/conf/all/route_localnet", "1");
}

} // namespace paddock::isolation
