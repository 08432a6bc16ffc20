#pragma once

#include "core/base/sys/caller.h"
#include "core/policy/model/policy.h"
#include "core/policy/model/proxy.h"

namespace paddock::presets {

/// What a policy's [network] table comes to on this computer, for one caller.
struct Outside {
    std::vector<policy::HostRule> presetHosts;
    /// Those that the user's own tool settings name. A company's mirror often has a private address.
    std::vector<policy::HostRule> presetMirrors;
    policy::Proxies proxies;
    /// The certificates of `ca_file` as PEM, without anything else that the file holds.
    std::string extraRoots;
    std::vector<std::string> loopbackNames; ///< As /etc/hosts has them.
    std::vector<std::string> notices;

    policy::NetworkRules addTo(policy::NetworkRules rules) const;
};

/// It reads files and may run a tool, so call it on a worker. Fails if `ca_file` cannot be used.
Result<Outside> resolveOutside(const policy::Policy::Network& network, const sys::Caller& caller,
                               const std::string& project);

} // namespace paddock::presets
