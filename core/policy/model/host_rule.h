#pragma once

#include "core/policy/model/host.h"

namespace paddock::policy {

/// A pattern for destinations, and where it came from. Immutable.
class HostRule {
public:
    /// The normal form, which parses to the same rule: "docs.rs", "*.example.com:443", "10.0.0.0/8:22".
    const std::string& text() const { return m_text; }
    /// Who made the rule, in words, such as "--allow" or "paddock.toml line 7". May be empty.
    const std::string& source() const { return m_source; }
    HostRule withSource(std::string source) const;

    /// Names match by whole labels, and never match an address.
    bool matchesHost(const Host& host) const;
    /// A rule that names no port matches 80 and 443.
    bool matchesPort(std::uint16_t port) const;
    /// Empty for a pattern or a range.
    std::optional<Host> onlyHost() const;
    bool namesPort() const { return m_ports != Ports::Web; }

    bool operator==(const HostRule&) const = default;

private:
    friend Result<HostRule> parseHostRule(std::string_view text, std::string source);
    HostRule() = default;

    enum class Kind { Name, Subdomains, Range };
    enum class Ports { Web, One, All };

    Kind m_kind = Kind::Name;
    std::string m_name; ///< For Subdomains, with its leading dot.
    Address m_network;
    int m_bits = 0;
    Ports m_ports = Ports::Web;
    std::uint16_t m_port = 0;
    std::string m_text;
    std::string m_source;
};

/// Reads HOST, *.HOST, ADDRESS or ADDRESS/BITS, each with an optional :PORT or :*. IPv6 takes brackets
/// before a port. A pasted URL or git remote gives its host. Anything else is Code::Invalid.
Result<HostRule> parseHostRule(std::string_view text, std::string source = {});

} // namespace paddock::policy
