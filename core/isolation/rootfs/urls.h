#pragma once

#include <optional>
#include <string>

namespace paddock::rootfs {

/// Takes "user:password@" out of the URLs in any text.
std::string withoutUrlPasswords(std::string content);

/// A setting's value with no user or password in its URLs. Nothing if a token may be elsewhere in one:
/// it has a query, or a part of its path looks random.
std::optional<std::string> withoutCredentials(std::string value);

} // namespace paddock::rootfs
