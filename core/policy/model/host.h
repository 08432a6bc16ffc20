#pragma once

#include "core/base/sys/result.h"
#include "core/policy/model/address.h"

namespace paddock::policy {

/// A name or a literal address, in its one normal form. Names are parsed here and nowhere else.
class Host {
public:
    explicit Host(const Address& address) : m_text(address.text()), m_address(address) {}

    /// Takes a literal address, or labels of ASCII letters, digits, "-" and "_". Capitals and one final
    /// dot are dropped. A name that a resolver could read as a number, such as "0x7f.1", is Code::Invalid.
    static Result<Host> parse(std::string_view text);

    /// Safe to show as it is. IPv6 has no brackets.
    const std::string& text() const { return m_text; }
    /// Empty for a name.
    const std::optional<Address>& address() const { return m_address; }
    /// "docs.rs:443" or "[2001:db8::1]:443", which parseHostRule() reads as exactly this destination.
    std::string withPort(std::uint16_t port) const;

    bool operator==(const Host&) const = default;

private:
    explicit Host(std::string name) : m_text(std::move(name)) {}

    std::string m_text;
    std::optional<Address> m_address;
};

} // namespace paddock::policy
