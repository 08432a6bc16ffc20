#include "core/gate/name_table.h"

namespace paddock::gate {
namespace {

constexpr std::uint32_t firstSynthetic = 198U << 24 | 18U << 16 | 1;
constexpr std::size_t syntheticCount = 65534;

} // namespace

NameTable::NameTable(std::size_t limit) : m_limit(std::min(limit, syntheticCount)) {}

std::optional<policy::Address> NameTable::addressOf(const policy::Host& name)
{
    auto found = m_indexes.find(name.text());
    if (found == m_indexes.end()) {
        if (m_names.size() >= m_limit) {
            m_overflowed = true;
            return std::nullopt;
        }
        found = m_indexes.emplace(name.text(), m_names.size()).first;
        m_names.push_back(name);
    }
    return policy::Address::fromV4(firstSynthetic + found->second);
}

const policy::Host* NameTable::nameAt(const policy::Address& address) const
{
    const std::uint32_t index = address.v4() - firstSynthetic;
    return address.isV4() && index < m_names.size() ? &m_names[index] : nullptr;
}

bool NameTable::isSynthetic(const policy::Address& address)
{
    return address.isV4() && address.v4() >> 16 == firstSynthetic >> 16;
}

} // namespace paddock::gate
