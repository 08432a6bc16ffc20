#include "core/isolation/helper/redirect.h"

#include "core/isolation/helper/netlink.h"
#include "core/isolation/helper/network.h"
#include "core/isolation/helper/routes.h"

#include <arpa/inet.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <span>

namespace paddock::isolation {
namespace {

using Bytes = std::span<const std::uint8_t>;

constexpr const char* tableName = "paddock";
constexpr const char* chainName = "output";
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

nlmsghdr* addObject(Batch& batch, std::uint8_t family, std::uint16_t type)
{
    return batch.add(NFNL_SUBSYS_NFTABLES << 8 | type, NLM_F_CREATE | NLM_F_APPEND,
                     nfgenmsg{.nfgen_family = family});
}

/// Appends a rule to the chain. Its expressions pass values in register 1.
class Rule {
public:
    Rule(Batch& batch, std::uint8_t family)
        : m_message(startRule(batch, family)), m_expressions(m_message, NFTA_RULE_EXPRESSIONS)
    {}

    Rule& ifMeta(std::uint32_t key, std::uint8_t value)
    {
        expression("meta", [&] {
            putNumber(m_message, NFTA_META_KEY, key);
            putNumber(m_message, NFTA_META_DREG, NFT_REG_1);
        });
        return ifEqual({&value, 1});
    }

    /// Whether the destination address starts with these bytes.
    Rule& ifDestination(std::uint8_t family, Bytes prefix)
    {
        ifMeta(NFT_META_NFPROTO, family);
        expression("payload", [&] {
            putNumber(m_message, NFTA_PAYLOAD_BASE, NFT_PAYLOAD_NETWORK_HEADER);
            putNumber(m_message, NFTA_PAYLOAD_OFFSET,
                      family == NFPROTO_IPV4 ? offsetof(iphdr, daddr) : offsetof(ip6_hdr, ip6_dst));
            putNumber(m_message, NFTA_PAYLOAD_LEN, prefix.size());
            putNumber(m_message, NFTA_PAYLOAD_DREG, NFT_REG_1);
        });
        return ifEqual(prefix);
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
        expression("immediate", [&] {
            putNumber(m_message, NFTA_IMMEDIATE_DREG, NFT_REG_1);
            const Nest data(m_message, NFTA_IMMEDIATE_DATA);
            mnl_attr_put_u16(m_message, NFTA_DATA_VALUE, htons(port));
        });
        expression("redir", [&] { putNumber(m_message, NFTA_REDIR_REG_PROTO_MIN, NFT_REG_1); });
    }

private:
    static nlmsghdr* startRule(Batch& batch, std::uint8_t family)
    {
        auto* message = addObject(batch, family, NFT_MSG_NEWRULE);
        mnl_attr_put_strz(message, NFTA_RULE_TABLE, tableName);
        mnl_attr_put_strz(message, NFTA_RULE_CHAIN, chainName);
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

    Rule& ifEqual(Bytes value)
    {
        expression("cmp", [&] {
            putNumber(m_message, NFTA_CMP_SREG, NFT_REG_1);
            putNumber(m_message, NFTA_CMP_OP, NFT_CMP_EQ);
            const Nest data(m_message, NFTA_CMP_DATA);
            mnl_attr_put(m_message, NFTA_DATA_VALUE, value.size(), value.data());
        });
        return *this;
    }

    nlmsghdr* m_message;
    Nest m_expressions;
};

void addChain(Batch& batch, std::uint8_t family)
{
    mnl_attr_put_strz(addObject(batch, family, NFT_MSG_NEWTABLE), NFTA_TABLE_NAME, tableName);

    auto* chain = addObject(batch, family, NFT_MSG_NEWCHAIN);
    mnl_attr_put_strz(chain, NFTA_CHAIN_TABLE, tableName);
    mnl_attr_put_strz(chain, NFTA_CHAIN_NAME, chainName);
    mnl_attr_put_strz(chain, NFTA_CHAIN_TYPE, "nat");
    putNumber(chain, NFTA_CHAIN_POLICY, NF_DROP);
    const Nest hook(chain, NFTA_CHAIN_HOOK);
    putNumber(chain, NFTA_HOOK_HOOKNUM, NF_INET_LOCAL_OUT);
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
    addChain(batch, family);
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

} // namespace paddock::isolation
