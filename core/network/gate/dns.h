#pragma once

#include "core/network/gate/name_table.h"

namespace paddock::gate {

/// The reply to a DNS query from a sandbox, or nothing for bytes that are no query. Any valid name has
/// one IPv4 address from `names` and no other record. A reply is always under 512 bytes.
std::string answerQuery(std::string_view query, NameTable& names);

} // namespace paddock::gate
