#pragma once

#include "core/policy/host.h"

#include <unordered_map>
#include <vector>

namespace paddock::gate {

/// The synthetic addresses that one sandbox has been given for names, from 198.18.0.0/16. None is ever
/// used again for another name, since a program may keep it for as long as it likes.
class NameTable {
public:
    explicit NameTable(std::size_t limit);

    /// Empty if the name is new and the table is full.
    std::optional<policy::Address> addressOf(const policy::Host& name);
    /// Null if the address was not given out. Valid until the next addressOf().
    const policy::Host* nameAt(const policy::Address& address) const;
    static bool isSynthetic(const policy::Address& address);

    std::size_t limit() const { return m_limit; }
    /// Whether a name has been turned away.
    bool overflowed() const { return m_overflowed; }

private:
    std::size_t m_limit;
    bool m_overflowed = false;
    std::vector<policy::Host> m_names;
    std::unordered_map<std::string, std::uint32_t> m_indexes;
};

} // namespace paddock::gate
