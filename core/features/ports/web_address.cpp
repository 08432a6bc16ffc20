#include "core/features/ports/web_address.h"

#include "core/base/text/words.h"
#include "core/policy/model/host.h"

#include <QByteArray>
#include <algorithm>
#include <charconv>

namespace paddock::ports {
namespace {

constexpr std::size_t longestWebAddress = 8000;

std::uint16_t usualPortOf(const std::string& scheme)
{
    return scheme == "https" ? 443 : 80;
}

/// Other ways to name this computer would open a page of the host where one of the sandbox was meant.
bool isOddLoopback(const policy::Host& host)
{
    const auto& address = host.address();
    return host.text().ends_with(".localhost") || address == policy::Address() ||
           (address && address->isV4() && (address->v4() >> 24 == 127 || address->v4() >> 24 == 0));
}

} // namespace

std::optional<std::uint16_t> parsePort(std::string_view text)
{
    std::uint16_t port = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), port);
    return error == std::errc() && end == text.end() && port != 0 ? std::optional(port) : std::nullopt;
}

Result<WebAddress> WebAddress::parse(std::string_view url)
{
    const auto refusal =
        fail(Error::Code::Invalid, "only a plain http:// or https:// address of at most 8,000 "
                                   "ASCII characters, with no user in it, can be opened");
    const auto mark = url.find("://");
    WebAddress address{text::lowerAscii(url.substr(0, mark))};
    if (mark == std::string_view::npos || (address.scheme != "http" && address.scheme != "https") ||
        url.size() > longestWebAddress ||
        std::ranges::any_of(url, [](unsigned char byte) { return byte < ' ' || byte > '~' || byte == '\\'; }))
        return refusal;
    url.remove_prefix(mark + 3);
    auto authority = url.substr(0, url.find_first_of("/?#"));
    for (const char letter : url.substr(authority.size()))
        address.rest += letter == ' ' ? "%20" : std::string(1, letter);

    address.port = usualPortOf(address.scheme);
    if (const auto colon = authority.rfind(':');
        colon != std::string_view::npos && !authority.ends_with(']')) {
        address.port = parsePort(authority.substr(colon + 1)).value_or(0);
        authority = authority.substr(0, colon);
    }
    if (authority.starts_with('[') && authority.ends_with(']'))
        authority = authority.substr(1, authority.size() - 2);
    const auto host = policy::Host::parse(authority);
    if (!host || address.port == 0)
        return refusal;
    address.host = host->text().contains(':') ? '[' + host->text() + ']' : host->text();
    if (!address.isLoopback() && isOddLoopback(*host))
        address.host = "localhost";
    return address;
}

std::string WebAddress::text() const
{
    return scheme + "://" + host + (port == usualPortOf(scheme) ? "" : ':' + std::to_string(port)) + rest;
}

std::optional<std::uint16_t> WebAddress::callbackPort() const
{
    const std::string request = rest.substr(0, rest.find('#'));
    const auto query = request.find('?');
    if (query == std::string::npos)
        return std::nullopt;
    auto parameters = text::split(request.substr(query + 1), '&');
    std::ranges::stable_partition(parameters,
                                  [](const auto& one) { return one.starts_with("redirect_uri="); });
    for (const auto& parameter : parameters) {
        const auto value = QByteArray::fromStdString(parameter.substr(parameter.find('=') + 1));
        if (const auto target = parse(QByteArray::fromPercentEncoding(value).toStdString());
            target && target->isLoopback())
            return target->port;
    }
    return std::nullopt;
}

} // namespace paddock::ports
