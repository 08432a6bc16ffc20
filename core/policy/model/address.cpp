#include "core/policy/model/address.h"

#include <algorithm>
#include <arpa/inet.h>

namespace paddock::policy {
namespace {

struct Network {
    Address::Bytes start;
    int bits;
};

constexpr Network v4Network(std::uint8_t first, std::uint8_t second, int bits)
{
    return {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, first, second}, 96 + bits};
}

constexpr Network privateV4Networks[] = {
    v4Network(0, 0, 8),      // "this network"; Linux dials 0.0.0.0 as loopback
    v4Network(10, 0, 8),     // LAN
    v4Network(100, 64, 10),  // CGNAT, and VPNs such as Tailscale
    v4Network(127, 0, 8),    // loopback
    v4Network(169, 254, 16), // link-local
    v4Network(172, 16, 12),  // LAN
    v4Network(192, 0, 24),   // protocol assignments
    v4Network(192, 168, 16), // LAN
    v4Network(198, 18, 15),  // benchmarking, and local virtual machines
    v4Network(224, 0, 3),    // multicast, reserved and broadcast
};
constexpr Network allOfV4 = v4Network(0, 0, 0);
constexpr Network globalUnicast{{0x20}, 3};
constexpr Network nat64{{0, 0x64, 0xff, 0x9b}, 96};
constexpr Network sixToFour{{0x20, 0x02}, 16};

bool holds(const Network& network, const Address& address)
{
    return address.isWithin(Address(network.start), network.bits);
}

std::uint32_t numberAt(const Address::Bytes& bytes, std::size_t offset)
{
    std::uint32_t number = 0;
    for (std::size_t i = 0; i < 4; ++i)
        number = number << 8 | bytes[offset + i];
    return number;
}

} // namespace

Address Address::fromV4(std::uint32_t number)
{
    Bytes bytes = allOfV4.start;
    for (std::size_t i = 0; i < 4; ++i)
        bytes[15 - i] = static_cast<std::uint8_t>(number >> (8 * i));
    return Address(bytes);
}

std::optional<Address> Address::parse(std::string_view text)
{
    if (text.size() >= INET6_ADDRSTRLEN || text.contains('\0'))
        return std::nullopt;
    const std::string terminated(text);
    if (in_addr four{}; ::inet_pton(AF_INET, terminated.c_str(), &four) == 1)
        return fromV4(ntohl(four.s_addr));
    if (Bytes six{}; ::inet_pton(AF_INET6, terminated.c_str(), six.data()) == 1)
        return Address(six);
    return std::nullopt;
}

bool Address::isV4() const
{
    return holds(allOfV4, *this);
}

std::uint32_t Address::v4() const
{
    return numberAt(m_bytes, 12);
}

std::string Address::text() const
{
    char buffer[INET6_ADDRSTRLEN];
    return isV4() ? ::inet_ntop(AF_INET, &m_bytes[12], buffer, sizeof buffer)
                  : ::inet_ntop(AF_INET6, m_bytes.data(), buffer, sizeof buffer);
}

bool Address::isWithin(const Address& network, int bits) const
{
    for (std::size_t i = 0; bits > 0 && i < m_bytes.size(); ++i, bits -= 8)
        if ((m_bytes[i] ^ network.m_bytes[i]) >> std::max(0, 8 - bits))
            return false;
    return true;
}

Address Address::unwrapped() const
{
    if (holds(nat64, *this))
        return fromV4(v4());
    if (holds(sixToFour, *this))
        return fromV4(numberAt(m_bytes, 2));
    return *this;
}

bool Address::isPrivate() const
{
    const Address address = unwrapped();
    if (!address.isV4())
        return !holds(globalUnicast, address);
    return std::ranges::any_of(privateV4Networks,
                               [&](const Network& network) { return holds(network, address); });
}

} // namespace paddock::policy
