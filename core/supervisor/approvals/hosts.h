#pragma once

#include "core/supervisor/approvals/approvals.h"

/// The kind of request "host": connections that a gate holds, and the grants that become its rules.
namespace paddock::supervisor {

struct Destination {
    policy::Host host;
    std::optional<std::uint16_t> port;
};
/// Reads the normal form of a rule for one host. Empty for a pattern.
std::optional<Destination> destinationOf(std::string_view target);

/// `target` is a rule in its normal form.
approvals::Question hostQuestion(std::string target, bool isPrivate);

/// Adds the standing answers about hosts that are among `grants`.
policy::NetworkRules withGrants(policy::NetworkRules rules, const std::vector<approvals::Grant>& grants);
/// The rules of a sandbox's run, with its secrets' hosts and the grants that apply.
policy::NetworkRules rulesFor(const Approvals& approvals, const Sandbox& sandbox);
/// Gives those to its gate, if it runs.
void updateGateRules(const Approvals& approvals, const Sandbox& sandbox);

/// Adds the kind, and from now on asks about the connections of each run that begins.
void serveHostRequests(Registry& registry, Approvals& approvals);

} // namespace paddock::supervisor
