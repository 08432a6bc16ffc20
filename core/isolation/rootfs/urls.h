#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace paddock::rootfs {

/// A setting's value after text::withoutUrlCredentials(). Nothing if a token may be elsewhere in a URL:
/// it has a query, or a part of its path looks random.
std::optional<std::string> withoutCredentials(std::string_view setting);

} // namespace paddock::rootfs
