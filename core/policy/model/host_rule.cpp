#include "core/policy/model/host_rule.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <charconv>

namespace paddock::policy {
namespace {

constexpr std::size_t maxRuleLength = 2048;
constexpr auto nowhere = std::string_view::npos;

/// A rule's text, taken apart but not yet checked.
struct RuleParts {
    std::string_view host;
    std::optional<std::string_view> bits;
    std::optional<std::string_view> port;
};

std::unexpected<Error> badRule(std::string why)
{
    return fail(Error::Code::Invalid, std::move(why));
}

std::optional<unsigned> numberUpTo(std::string_view digits, unsigned most)
{
    unsigned number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    if (error != std::errc() || end != digits.end() || number > most)
        return std::nullopt;
    return number;
}

/// HOST[/BITS][:PORT], where IPv6 is either in brackets or has no port straight after it.
Result<RuleParts> splitAuthority(std::string_view text)
{
    RuleParts parts;
    if (text.starts_with('[')) {
        const auto close = text.find(']');
        if (close == nowhere || (close + 1 < text.size() && text[close + 1] != ':'))
            return badRule("write an IPv6 address with a port as [2001:db8::1]:443");
        if (close + 1 < text.size())
            parts.port = text.substr(close + 2);
        text = text.substr(1, close - 1);
        if (!text.contains(':'))
            return badRule("only an IPv6 address goes in brackets");
    } else if (const auto colon = text.rfind(':');
               colon != nowhere && (colon == text.find(':') || text.find('/') < colon)) {
        parts.port = text.substr(colon + 1);
        text = text.substr(0, colon);
    }
    const auto slash = text.find('/');
    parts.host = text.substr(0, slash);
    if (slash != nowhere)
        parts.bits = text.substr(slash + 1);
    return parts;
}

Result<RuleParts> splitUrl(std::string_view scheme, std::string_view rest)
{
    rest = rest.substr(0, rest.find_first_of("/?#"));
    // Browsers end the host at a backslash and other programs do not, so its meaning is unclear.
    if (rest.contains('\\'))
        return badRule("a URL has no backslash");
    auto parts = TRY(splitAuthority(rest.substr(rest.rfind('@') + 1)));
    if (parts.port)
        return parts;
    // "git+ssh" and "sparse+https" name their transport last.
    const std::string transport = text::lowerAscii(scheme.substr(scheme.rfind('+') + 1));
    if (transport == "ssh" || transport == "sftp")
        parts.port = "22";
    else if (transport == "git")
        parts.port = "9418";
    else if (transport != "http" && transport != "https" && transport != "ws" && transport != "wss")
        return badRule("the port of this kind of URL is not known, so write HOST:PORT");
    return parts;
}

Result<RuleParts> splitRule(std::string_view text)
{
    if (const auto mark = text.find("://"); mark != nowhere && mark + 1 == text.find_first_of("/?#"))
        return splitUrl(text.substr(0, mark), text.substr(mark + 3));
    const auto front = text.substr(0, text.find('/'));
    if (front.starts_with("git@") && front.contains(':')) {
        const auto path = front.substr(front.find(':') + 1);
        return RuleParts{.host = front.substr(4, front.find(':') - 4),
                         .port = front == text && numberUpTo(path, 65535) ? path : "22"};
    }
    // After a name, a slash starts the path of a URL that was copied without its scheme.
    const bool range = text.starts_with('[') || Address::parse(front);
    return splitAuthority(range ? text : front);
}

Address firstOfRange(const Address& address, int bits)
{
    Address::Bytes bytes = address.bytes();
    for (auto& byte : bytes) {
        byte &= static_cast<std::uint8_t>(0xff00 >> std::clamp(bits, 0, 8));
        bits -= 8;
    }
    return Address(bytes);
}

/// The length of a range's prefix among all 128 bits.
Result<int> prefixLength(const RuleParts& parts, const Address& address)
{
    if (!parts.bits)
        return 128;
    const unsigned width = parts.host.contains(':') ? 128 : 32;
    const auto written = numberUpTo(*parts.bits, width);
    if (!written)
        return badRule("after the slash of a range comes a number from 0 to " + std::to_string(width));
    const int bits = static_cast<int>(*written + 128 - width);
    if (const auto first = firstOfRange(address, bits); first != address)
        return badRule("that range starts at " + first.text() + ", so write that or leave out the slash");
    return bits;
}

/// A pasted URL may hold a password or a token, which must not reach a log through an error.
std::string quotedRule(std::string_view text)
{
    text = text.substr(0, text.find('?'));
    const auto at = text.rfind('@');
    const auto shown = at == nowhere ? std::string(text) : "…" + std::string(text.substr(at));
    return "\"" + text::visible(shown.substr(0, 100)) + (shown.size() > 100 ? "…\"" : "\"");
}

} // namespace

Result<HostRule> parseHostRule(std::string_view text, std::string source)
{
    const auto read = [&]() -> Result<HostRule> {
        if (text.size() > maxRuleLength)
            return badRule("it is longer than 2,048 characters");
        auto parts = TRY(splitRule(text::trim(text)));
        const bool subdomains = parts.host.starts_with("*.");
        if (subdomains)
            parts.host.remove_prefix(2);
        if (parts.host.contains('*'))
            return badRule("a wildcard stands only in front of a name, as in *.example.com");
        const auto host = TRY(Host::parse(parts.host));

        HostRule rule;
        if (const auto& address = host.address()) {
            if (subdomains)
                return badRule("write a range of addresses as 203.0.113.0/24");
            rule.m_kind = HostRule::Kind::Range;
            rule.m_network = *address;
            rule.m_bits = TRY(prefixLength(parts, *address));
            rule.m_text = host.text();
            if (rule.m_bits < 128)
                rule.m_text += "/" + std::to_string(rule.m_bits - (address->isV4() ? 96 : 0));
            if (parts.port && !address->isV4())
                rule.m_text = "[" + rule.m_text + "]";
        } else {
            rule.m_kind = subdomains ? HostRule::Kind::Subdomains : HostRule::Kind::Name;
            rule.m_name = (subdomains ? "." : "") + host.text();
            rule.m_text = (subdomains ? "*" : "") + rule.m_name;
        }

        if (parts.port == "*") {
            rule.m_ports = HostRule::Ports::All;
            rule.m_text += ":*";
        } else if (parts.port) {
            rule.m_ports = HostRule::Ports::One;
            rule.m_port = static_cast<std::uint16_t>(numberUpTo(*parts.port, 65535).value_or(0));
            if (rule.m_port == 0)
                return badRule("a port is a number from 1 to 65535, or * for all");
            rule.m_text += ":" + std::to_string(rule.m_port);
        }
        rule.m_source = std::move(source);
        return rule;
    };
    auto rule = read();
    if (!rule)
        return badRule(quotedRule(text) + " is not a host: " + rule.error().message());
    return rule;
}

HostRule HostRule::withSource(std::string source) const
{
    HostRule copy = *this;
    copy.m_source = std::move(source);
    return copy;
}

bool HostRule::matchesHost(const Host& host) const
{
    const auto& address = host.address();
    if (m_kind == Kind::Range)
        return address && address->isV4() == m_network.isV4() && address->isWithin(m_network, m_bits);
    return !address && (m_kind == Kind::Name ? host.text() == m_name : host.text().ends_with(m_name));
}

std::optional<Host> HostRule::onlyHost() const
{
    if (m_kind == Kind::Range && m_bits == 128)
        return Host(m_network);
    const auto named = Host::parse(m_name);
    return m_kind == Kind::Name && named ? std::optional(*named) : std::nullopt;
}

bool HostRule::matchesPort(std::uint16_t port) const
{
    if (m_ports == Ports::Web)
        return port == 80 || port == 443;
    return m_ports == Ports::All || port == m_port;
}

} // namespace paddock::policy
