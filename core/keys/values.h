#pragma once

#include <string_view>

namespace paddock::keys {

/// What kind of text a value stands in, which decides how much doubt it gets.
enum class Reading {
    Settings, ///< Under a secret's name, all is a secret but what is known to be none.
    Text,     ///< Code, prose or data: the value has to look like a key, too.
    Listing,  ///< Names with their checksums, as in a lock file: no name counts, only a login in an address.
};

/// Whether any value could be a secret under this name. Quick.
bool mayNameSecret(std::string_view name);
/// `name` is written in any manner, such as "DB_PASSWORD", "clientSecret" or "auth.token".
bool isSecret(std::string_view name, std::string_view value, Reading reading);

} // namespace paddock::keys
