#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace paddock::policy {

/// An IPv4 or IPv6 address. An IPv4-mapped IPv6 address is the IPv4 address, so each has one form.
class Address {
public:
    /// In network order; IPv4 as ::ffff:a.b.c.d.
    using Bytes = std::array<std::uint8_t, 16>;

    Address() = default;
    explicit Address(const Bytes& bytes) : m_bytes(bytes) {}
    /// From a number in host order.
    static Address fromV4(std::uint32_t number);
    /// Takes four decimal parts or standard IPv6: no octal, short forms, brackets or zones.
    static std::optional<Address> parse(std::string_view text);

    bool isV4() const;
    /// The last four bytes as a number in host order.
    std::uint32_t v4() const;
    const Bytes& bytes() const { return m_bytes; }
    std::string text() const;

    /// Whether the first `bits` of all 128 equal those of `network`.
    bool isWithin(const Address& network, int bits) const;
    /// The IPv4 address that a NAT64 or 6to4 address leads to; otherwise the address itself.
    Address unwrapped() const;
    /// Loopback, link-local, LAN, CGNAT, unspecified, multicast or reserved, also when wrapped in IPv6.
    /// The ranges for documentation count as public.
    bool isPrivate() const;

    auto operator<=>(const Address&) const = default;

private:
    Bytes m_bytes{};
};

} // namespace paddock::policy
