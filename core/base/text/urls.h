#pragma once

#include <string>
#include <string_view>

namespace paddock::text {

/// Takes the user and the password out of every URL in any text. Over HTTP the user is often the token
/// itself. Over SSH it is needed and is no secret, so there it stays.
std::string withoutUrlCredentials(std::string_view text);

} // namespace paddock::text
