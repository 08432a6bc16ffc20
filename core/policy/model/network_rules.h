#pragma once

#include "core/policy/model/host_rule.h"

#include <vector>

namespace paddock::policy {

/// What happens to a destination that no rule names. Log allows public hosts, and asks about private ones.
enum class NetworkDefault { Ask, Deny, Log };
enum class Verdict { Allow, Deny, Hold };

/// "ask", "deny" or "log".
std::string_view nameOf(NetworkDefault value);
/// "allow", "deny" or "hold".
std::string_view nameOf(Verdict verdict);

struct Decision {
    Verdict verdict = Verdict::Deny;
    /// What decided, in words: "allow docs.rs (--allow)", "default: ask".
    std::string rule;
    /// No rule matched.
    bool byDefault = false;
    /// A denial that nobody is told about.
    bool quiet = false;
};

/// A sandbox's host rules. A plain value: copy it, change the copy, and share that as a new snapshot.
struct NetworkRules {
    NetworkDefault byDefault = NetworkDefault::Ask;
    std::vector<HostRule> allow;
    /// These allow too, and the destination may be a private address.
    std::vector<HostRule> allowPrivate;
    /// These always win. One that names no port denies every port.
    std::vector<HostRule> deny;
    /// These deny in place of the default, quietly. A rule that allows wins over them.
    std::vector<HostRule> quiet;

    bool operator==(const NetworkRules&) const = default;

    /// The decision before any lookup. For a literal address it is the only one.
    Decision decide(const Host& host, std::uint16_t port) const;
    /// The decision about an address that an allowed name has resolved to. A public address that no rule
    /// denies is allowed `byDefault`.
    Decision decideAddress(const Host& host, std::uint16_t port, const Address& address) const;
    /// Whether a connection to the name would be allowed on some port, and whether a rule denies it on all.
    bool allowsName(const Host& host) const;
    bool deniesName(const Host& host) const;
};

} // namespace paddock::policy
