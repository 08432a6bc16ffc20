#include "core/policy/model/endpoint.h"

#include "core/base/text/words.h"

#include <algorithm>
#include <charconv>

namespace paddock::policy {

Result<Endpoint> Endpoint::parse(std::string_view address)
{
    const std::string lower = text::lowerAscii(address);
    const bool secure = lower.starts_with("https://");
    if (!secure && !lower.starts_with("http://"))
        return fail(Error::Code::Invalid, "it does not begin with https:// or http://");
    // Programs disagree about what an address with one of these means.
    if (std::ranges::any_of(lower, [](unsigned char byte) { return byte <= ' ' || byte == '\\'; }))
        return fail(Error::Code::Invalid, "it has a space, a backslash or a control character");
    auto name = std::string_view(lower).substr(lower.find("//") + 2);
    name = name.substr(0, name.find_first_of("/?#"));
    if (name.contains('@'))
        return fail(Error::Code::Invalid, "it has a user or a password, which the sandbox would see");

    std::uint16_t number = secure ? 443 : 80;
    if (const auto colon = name.rfind(':'); colon != std::string_view::npos && !name.ends_with(']')) {
        const char* const last = name.data() + name.size();
        const auto [end, error] = std::from_chars(name.data() + colon + 1, last, number);
        if (error != std::errc() || end != last || number == 0)
            return fail(Error::Code::Invalid, "its port is not a number from 1 to 65535");
        name = name.substr(0, colon);
    }
    const bool inBrackets = name.starts_with('[') && name.ends_with(']');
    auto parsed = Host::parse(inBrackets ? name.substr(1, name.size() - 2) : name);
    if (!parsed || inBrackets != name.contains(':'))
        return fail(Error::Code::Invalid, "it has no valid host");
    return Endpoint{std::move(*parsed), number, secure};
}

std::string Endpoint::origin() const
{
    std::string authority = host.withPort(port);
    if (port == (tls ? 443 : 80))
        authority.resize(authority.rfind(':'));
    return (tls ? "https://" : "http://") + authority;
}

bool Endpoint::isLoopback() const
{
    const std::string& name = host.text();
    if (host.address())
        return name.starts_with("127.") || name == "0.0.0.0" || name == "::1" || name == "::";
    return name == "localhost" || name.ends_with(".localhost");
}

} // namespace paddock::policy
