#pragma once

#include "core/policy/model/host.h"

#include <functional>
#include <unordered_map>
#include <unordered_set>

namespace paddock::gate {

/// The made-up addresses that one sandbox has been given for names. None is ever used again for another
/// name, since a program may keep it for as long as it likes.
///
/// Programs refuse to fetch from every range that is set aside, so these are public addresses, strewn over
/// blocks in which no public server is known. Any other address of those blocks is as real as the rest.
class NameTable {
public:
    /// Whether the user has named this address, which then stands for no name.
    using IsNamed = std::function<bool(const policy::Address&)>;

    explicit NameTable(std::size_t limit, IsNamed isNamed = {});

    /// Empty if the name is new and the table is full.
    std::optional<policy::Address> addressOf(const policy::Host& name);
    /// What a program means that dials this. An address that has meant itself goes on doing so.
    policy::Host hostAt(const policy::Address& address);

    std::size_t limit() const { return m_limit; }
    /// Whether a name has been turned away.
    bool overflowed() const { return m_overflowed; }

private:
    std::uint32_t freeAddressFor(const std::string& name) const;

    std::size_t m_limit;
    IsNamed m_isNamed;
    bool m_overflowed = false;
    std::unordered_map<std::uint32_t, policy::Host> m_names;
    std::unordered_map<std::string, std::uint32_t> m_addresses;
    std::unordered_set<std::uint32_t> m_dialled; ///< Of the blocks' real addresses.
};

} // namespace paddock::gate
