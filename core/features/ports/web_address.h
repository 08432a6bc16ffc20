#pragma once

#include "core/base/sys/result.h"

#include <cstdint>
#include <optional>

namespace paddock::ports {

/// From 1 to 65535, in digits alone.
std::optional<std::uint16_t> parsePort(std::string_view text);

/// An address that a sandbox wants a browser to open.
struct WebAddress {
    std::string scheme;
    std::string host; ///< In normal form, with brackets around IPv6.
    std::uint16_t port = 0;
    std::string rest; ///< From the path on.

    /// Takes only http and https, and only forms that every browser reads as we do.
    static Result<WebAddress> parse(std::string_view url);

    bool isLoopback() const { return host == "localhost" || host == "127.0.0.1" || host == "[::1]"; }
    std::string text() const;
    /// The loopback port that a login comes back to: that of `redirect_uri`, or of a like parameter.
    std::optional<std::uint16_t> callbackPort() const;
};

} // namespace paddock::ports
