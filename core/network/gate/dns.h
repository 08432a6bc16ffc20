#pragma once

#include "core/network/gate/name_table.h"

namespace paddock::gate {

/// The reply to a DNS query from a sandbox, or nothing for bytes that are no query. Any valid name has
/// one IPv4 address from `names` and no other record. A reply is always under 512 bytes.
std::string answerQuery(std::string_view query, NameTable& names);

/// A question that only the machine's name server can answer, and whose answer holds no address.
struct Referral {
    policy::Host name;
    policy::Host owner; ///< The name without a service's labels, such as "_ldap._tcp.".
    std::uint16_t type = 0;
};
std::optional<Referral> referralIn(std::string_view query);

/// The reply to such a query, with only the answers that `upstream` has. It is a failure if those cannot be
/// read, and marked as cut short if it would have more than `largest` bytes.
std::string answerFromUpstream(std::string_view query, std::string_view upstream, std::size_t largest);

} // namespace paddock::gate
