#include "core/policy/model/proxy.h"

#include "core/base/text/words.h"
#include "core/policy/model/host_rule.h"

#include <algorithm>
#include <charconv>

namespace paddock::policy {
namespace {

std::string percentDecoded(std::string_view text)
{
    std::string bytes;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto digits = text.substr(i + 1, 2);
        unsigned char value = 0;
        const bool escaped = text[i] == '%' && digits.size() == 2 &&
                             std::from_chars(digits.begin(), digits.end(), value, 16).ptr == digits.end();
        bytes += escaped ? static_cast<char>(value) : text[i];
        i += escaped ? 2 : 0;
    }
    return bytes;
}

std::unexpected<Error> malformedProxy()
{
    return fail(Error::Code::Invalid,
                "write the proxy as http://HOST:PORT or http://USER:PASSWORD@HOST:PORT");
}

bool isExcepted(std::string_view exception, const Host& host, std::uint16_t port,
                const std::vector<Address>& addresses)
{
    if (exception == "*")
        return true;
    exception.remove_prefix(exception.starts_with("*.") ? 2 : exception.starts_with('.') ? 1 : 0);
    const auto matches = [&](const Result<HostRule>& rule) {
        return rule && (!rule->namesPort() || rule->matchesPort(port)) &&
               (rule->matchesHost(host) || std::ranges::any_of(addresses, [&](const Address& address) {
                    return rule->matchesHost(Host(address));
                }));
    };
    if (matches(parseHostRule(exception)))
        return true;
    // Unlike a rule's wildcard, an exception may be a single label, such as ".internal".
    const auto colon = std::min(exception.find(':'), exception.size());
    const auto domain = Host::parse(exception.substr(0, colon));
    return domain && !host.address() && host.text().ends_with("." + domain->text()) &&
           (colon == exception.size() || exception.substr(colon + 1) == std::to_string(port));
}

} // namespace

Result<Proxy> Proxy::parse(std::string_view url)
{
    url = text::trim(url);
    if (const auto mark = url.find("://"); mark != std::string_view::npos) {
        if (text::lowerAscii(url.substr(0, mark)) != "http")
            return fail(Error::Code::Unsupported, "only a proxy that starts with http:// can be used");
        url.remove_prefix(mark + 3);
    }
    std::string_view account;
    if (const auto mark = url.rfind('@'); mark != std::string_view::npos) {
        account = url.substr(0, mark);
        url.remove_prefix(mark + 1);
    }
    url = url.substr(0, url.find('/'));

    std::uint16_t port = 80;
    if (const auto colon = url.rfind(':'); colon != std::string_view::npos && !url.ends_with(']')) {
        const auto [end, error] = std::from_chars(url.begin() + colon + 1, url.end(), port);
        if (error != std::errc() || end != url.end() || port == 0)
            return malformedProxy();
        url = url.substr(0, colon);
    }
    if (url.starts_with('[') && url.ends_with(']'))
        url = url.substr(1, url.size() - 2);
    const auto host = Host::parse(url);
    if (!host)
        return malformedProxy();
    const auto colon = account.find(':');
    return Proxy{*host, port, percentDecoded(account.substr(0, colon)),
                 colon == std::string_view::npos ? "" : percentDecoded(account.substr(colon + 1))};
}

Proxies::Choice Proxies::choose(const Host& host, std::uint16_t port,
                                const std::vector<Address>& addresses) const
{
    const Choice& choice = port == 80 || (port != 443 && !secure) ? plain : secure;
    if (!choice || std::ranges::any_of(exceptions, [&](const std::string& exception) {
            return isExcepted(exception, host, port, addresses);
        }))
        return std::nullopt;
    return choice;
}

} // namespace paddock::policy
