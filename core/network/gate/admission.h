#pragma once

#include "core/network/gate/gate.h"

namespace paddock::gate {

/// Whether one connection may go on, from the rules, the user's answers and what its name resolved to.
/// It does no input or output, and can be asked again whenever one of those changes.
class Admission {
public:
    struct Decision {
        policy::Verdict verdict;
        std::string rule;
        std::optional<policy::Address> privateAddress; ///< Set if the verdict is about it.
        /// With Allow, the only addresses that may be dialled. Empty if the name has to be resolved first.
        std::vector<policy::Address> addresses;
        bool quiet = false;
    };

    Admission(policy::Host host, std::uint16_t port, const Options& options);
    /// For a port of the machine's loopback that `rule` grants.
    static Admission toHostPort(std::uint16_t port, std::string rule, const Options& options);

    const policy::Host& host() const { return m_host; }
    std::uint16_t port() const { return m_port; }
    /// Differs from port() on a fixed route.
    std::uint16_t dialPort() const { return m_routedPort.value_or(m_port); }

    /// What the name resolved to, or later the one address that answered.
    void setAddresses(std::vector<policy::Address> addresses) { m_addresses = std::move(addresses); }
    /// The name does not resolve here, which is usual behind a proxy. Decisions then have a stand-in address.
    void leaveToProxy() { m_leftToProxy = true; }
    bool isLeftToProxy() const { return m_leftToProxy; }
    /// Empty to dial directly.
    policy::Proxies::Choice proxy(const policy::Proxies& proxies) const;
    /// Records a yes for this connection alone: to the name, or to one private address.
    void grant(const std::optional<policy::Address>& privateAddress, std::string rule);

    /// See Interceptor::Interest::opening.
    void setOpening(std::string rule) { m_opening = std::move(rule); }
    /// The name will be resolved again.
    void forgetLookup();

    Decision judge(const policy::NetworkRules& rules) const;

private:
    Decision judgeAddress(const policy::NetworkRules& rules, const policy::Address& address,
                          const std::string& nameRule) const;

    policy::Host m_host;
    std::uint16_t m_port;
    std::optional<std::uint16_t> m_routedPort;
    bool m_forbiddenIfLocal = false;
    bool m_leftToProxy = false;
    std::vector<policy::Address> m_addresses;
    std::optional<std::string> m_nameGrant;
    std::optional<policy::Address> m_grantedAddress;
    std::string m_addressGrant;
    std::string m_opening;
};

} // namespace paddock::gate
