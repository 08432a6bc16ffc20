#include "core/network/gate/name_table.h"

namespace paddock::gate {
namespace {

/// First bytes. The spare block is for those whose own network has taken the usual one.
constexpr std::uint32_t usualBlock = 28;
constexpr std::uint32_t spareBlock = 215;
constexpr int triesInBlock = 8;

} // namespace

NameTable::NameTable(std::size_t limit, IsNamed isNamed) : m_limit(limit), m_isNamed(std::move(isNamed)) {}

std::optional<policy::Address> NameTable::addressOf(const policy::Host& name)
{
    auto found = m_addresses.find(name.text());
    if (found == m_addresses.end()) {
        if (m_names.size() >= m_limit) {
            m_overflowed = true;
            return std::nullopt;
        }
        found = m_addresses.emplace(name.text(), freeAddressFor(name.text())).first;
        m_names.emplace(found->second, name);
    }
    return policy::Address::fromV4(found->second);
}

// Chosen by the name, so that an address which a program has stored is mostly right after a restart too.
std::uint32_t NameTable::freeAddressFor(const std::string& name) const
{
    for (int tries = 0;; ++tries) {
        const std::size_t hash = std::hash<std::string>()(name + ' ' + std::to_string(tries));
        const std::uint32_t block = tries / triesInBlock == 1 ? spareBlock : usualBlock;
        // Some programs take an address that ends in 0 or 255 for a network's.
        const std::uint32_t number = block << 24 | (hash & 0xffff00) | (1 + (hash >> 24) % 254);
        // A rule that spans both blocks, such as 0.0.0.0/0, is about no address in particular.
        const bool isNamed =
            tries < 2 * triesInBlock && m_isNamed && m_isNamed(policy::Address::fromV4(number));
        if (!isNamed && !m_names.contains(number) && !m_dialled.contains(number))
            return number;
    }
}

policy::Host NameTable::hostAt(const policy::Address& address)
{
    const std::uint32_t block = address.isV4() ? address.v4() >> 24 : 0;
    if (block != usualBlock && block != spareBlock)
        return policy::Host(address);
    if (const auto found = m_names.find(address.v4()); found != m_names.end())
        return found->second;
    if (m_dialled.size() < m_limit)
        m_dialled.insert(address.v4());
    return policy::Host(address);
}

} // namespace paddock::gate
