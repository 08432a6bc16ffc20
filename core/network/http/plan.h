#pragma once

#include "core/network/http/secret.h"
#include "core/policy/model/http_rule.h"
#include "core/policy/model/network_rules.h"

namespace paddock::http {

struct Rule : policy::HttpRule {
    std::string source; ///< "paddock.toml line 7".

    /// For an event: "allow GET api.github.com/** (paddock.toml line 7)".
    std::string words() const { return text() + " (" + source + ")"; }
};

/// A standing yes from the user. It outweighs an `ask` rule and the default, but no other rule.
struct Permit {
    std::string request; ///< "POST https://api.example.com/send", with no query.
    bool beyondRate = false;
    std::string words;

    bool operator==(const Permit&) const = default;
};

/// All that decides one sandbox's requests. Shared as an immutable snapshot.
struct Plan {
    std::vector<Rule> rules; ///< The first match wins. A mock's file is already in its body.
    policy::NetworkDefault byDefault = policy::NetworkDefault::Deny;
    std::vector<Permit> permits;
    std::vector<Secret> secrets;
    bool dryRun = false;
    /// Requests to models wait for the user once the run has used this many.
    std::optional<std::uint64_t> tokens;

    /// The first rule that binds a destination, or null. One that names no port binds them all.
    const Rule* firstRuleFor(const policy::Host& host, std::uint16_t port) const;
    /// The first that also lets connections through to it, or null. One that names no port opens 80 and 443.
    const Rule* firstOpening(const policy::Host& host, std::uint16_t port) const;
    std::vector<const Secret*> secretsFor(const policy::Host& host, std::uint16_t port) const;
    /// Whether any rule or secret covers the host, on any port.
    bool knows(const policy::Host& host) const;
    /// The hosts that its rules and secrets name in full, and not by a pattern.
    std::vector<policy::Host> namedHosts() const;
};

} // namespace paddock::http
