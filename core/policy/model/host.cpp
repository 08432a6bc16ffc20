#include "core/policy/model/host.h"

#include "core/base/text/words.h"

#include <algorithm>

namespace paddock::policy {
namespace {

constexpr std::size_t maxNameLength = 253;
constexpr std::size_t maxLabelLength = 63;

/// inet_aton, and so getaddrinfo, reads decimal, octal and hexadecimal parts.
bool looksLikeNumber(std::string_view label)
{
    if (label.starts_with("0x"))
        return label.find_first_not_of("0123456789abcdef", 2) == std::string_view::npos;
    return label.find_first_not_of("0123456789") == std::string_view::npos;
}

} // namespace

Result<Host> Host::parse(std::string_view text)
{
    if (const auto address = Address::parse(text))
        return Host(*address);
    const auto invalid = [](const char* why) { return fail(Error::Code::Invalid, why); };

    if (text.ends_with('.'))
        text.remove_suffix(1);
    if (text.empty())
        return invalid("the name is empty");
    if (text.size() > maxNameLength)
        return invalid("a name has at most 253 characters");
    if (std::ranges::any_of(text, [](unsigned char byte) { return byte >= 0x80; }))
        return invalid("a name is ASCII, so write an international one in its xn-- form");

    std::string name = text::lowerAscii(text);
    if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != std::string::npos)
        return invalid("a name has only letters, digits, dots, \"-\" and \"_\"");
    if (name.starts_with('.') || name.ends_with('.') || name.contains(".."))
        return invalid("a dot must stand between two parts of the name");
    const auto labels = text::split(name, '.');
    if (std::ranges::any_of(labels, [](const std::string& label) { return label.size() > maxLabelLength; }))
        return invalid("each part of a name has at most 63 characters");
    if (looksLikeNumber(labels.back()))
        return invalid("an address is four plain numbers from 0 to 255, such as 203.0.113.7");
    return Host(std::move(name));
}

std::string Host::withPort(std::uint16_t port) const
{
    return (m_text.contains(':') ? "[" + m_text + "]" : m_text) + ":" + std::to_string(port);
}

} // namespace paddock::policy
