#pragma once

#include "core/policy/model/host.h"

#include <vector>

namespace paddock::policy {

/// An HTTP proxy that stands between this computer and the outside.
struct Proxy {
    Host host;
    std::uint16_t port = 0;
    std::string user;
    std::string password; ///< Only ever sent to the proxy.

    /// Reads [http://][USER[:PASSWORD]@]HOST[:PORT]. An error never repeats the text.
    static Result<Proxy> parse(std::string_view url);
    /// "proxy.corp.test:3128".
    std::string text() const { return host.withPort(port); }
};

/// Which connections go through which proxy.
struct Proxies {
    /// An error stands for a proxy that cannot be used. Its connections fail, and do not go around it.
    using Choice = std::optional<Result<Proxy>>;

    Choice plain;  ///< For port 80.
    Choice secure; ///< For port 443, and before `plain` for every other.
    /// As in NO_PROXY: "*", a name with all below it, an address or a range, each with an optional port.
    std::vector<std::string> exceptions;

    /// Empty to dial directly. `addresses` are those that the name resolved to, if any.
    Choice choose(const Host& host, std::uint16_t port, const std::vector<Address>& addresses) const;
};

} // namespace paddock::policy
