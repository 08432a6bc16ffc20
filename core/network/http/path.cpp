#include "core/network/http/path.h"

#include "core/base/text/words.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>
#include <optional>

namespace paddock::http {
namespace {

bool isUnreserved(unsigned char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || (byte >= '0' && byte <= '9') ||
           byte == '-' || byte == '.' || byte == '_' || byte == '~';
}

/// The byte that `text` starts by escaping.
std::optional<char> escapedByte(std::string_view text)
{
    unsigned value = 0;
    if (text.size() < 3 || text[0] != '%' ||
        std::from_chars(text.data() + 1, text.data() + 3, value, 16).ptr != text.data() + 3)
        return std::nullopt;
    return static_cast<char>(value);
}

Result<std::string> withNormalEscapes(std::string_view path)
{
    std::string normal;
    for (std::size_t at = 0; at < path.size(); ++at) {
        const auto escaped = escapedByte(path.substr(at));
        const auto byte = static_cast<unsigned char>(escaped.value_or(path[at]));
        if (byte < ' ' || byte == 0x7f || (!escaped && (byte == '%' || byte == '\\' || byte == '#')))
            return fail(Error::Code::Invalid, "the path has a control character, or a stray %, \\ or #");
        if (escaped || byte > 0x7f || byte == ' ')
            normal += percentEncode(std::string(1, static_cast<char>(byte)));
        else
            normal += path[at];
        at += escaped ? 2 : 0;
    }
    return normal;
}

std::vector<std::string> segmentsOf(std::string_view path, Path::Reading reading)
{
    if (reading == Path::Reading::Strict) {
        auto segments = text::split(path, '/');
        for (auto& segment : segments)
            segment = percentDecode(segment);
        return segments;
    }
    // Twice, as when a proxy and the server behind it each decode.
    std::string decoded = percentDecode(percentDecode(path));
    std::ranges::replace(decoded, '\\', '/');
    auto segments = text::split(decoded, '/');
    for (auto& segment : segments)
        segment.resize(std::min(segment.size(), segment.find(';')));
    std::erase(segments, "");
    return segments;
}

/// Going back only to the latest wildcard is enough, so no pattern takes more than the product of the
/// lengths.
template <typename Sequence, typename Element, typename Same>
bool matchesWithWildcards(const Sequence& pattern, const Sequence& subject, const Element& wildcard,
                          Same same)
{
    std::size_t inPattern = 0;
    std::size_t afterWildcard = 0;
    std::size_t retry = 0;
    for (std::size_t at = 0; at < subject.size();) {
        if (inPattern < pattern.size() && pattern[inPattern] == wildcard) {
            afterWildcard = ++inPattern;
            retry = at;
        } else if (inPattern < pattern.size() && same(pattern[inPattern], subject[at])) {
            ++inPattern;
            ++at;
        } else if (afterWildcard > 0) {
            inPattern = afterWildcard;
            at = ++retry;
        } else {
            return false;
        }
    }
    while (inPattern < pattern.size() && pattern[inPattern] == wildcard)
        ++inPattern;
    return inPattern == pattern.size();
}

} // namespace

std::string percentDecode(std::string_view text)
{
    std::string bytes;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto escaped = escapedByte(text.substr(at));
        bytes += escaped.value_or(text[at]);
        at += escaped ? 2 : 0;
    }
    return bytes;
}

std::string percentEncode(std::string_view bytes)
{
    std::string text;
    for (const char byte : bytes)
        text += isUnreserved(byte) ? std::string(1, byte)
                                   : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    return text;
}

Result<Path> Path::parse(std::string_view written)
{
    if (!written.starts_with('/'))
        return fail(Error::Code::Invalid, "the path does not start with /");
    const std::string escaped = TRY(withNormalEscapes(written));
    std::vector<std::string> kept;
    for (auto& segment : text::split(escaped, '/')) {
        if (segment != "." && segment != "..")
            kept.push_back(std::move(segment));
        else if (segment == ".." && !kept.empty())
            kept.pop_back();
    }

    Path path;
    path.m_text = "/" + text::join(kept, "/");
    if (!kept.empty() && (escaped.ends_with('/') || escaped.ends_with("/.") || escaped.ends_with("/..")))
        path.m_text += '/';
    path.m_strict = segmentsOf(path.m_text, Reading::Strict);
    path.m_loose = segmentsOf(path.m_text, Reading::Loose);
    if (std::ranges::any_of(path.m_loose,
                            [](const auto& segment) { return segment == "." || segment == ".."; }))
        return fail(Error::Code::Invalid, "the path hides a . or .. that some servers would follow");
    return path;
}

bool Path::matches(std::string_view pattern, Reading reading) const
{
    return matchesWithWildcards(segmentsOf(pattern, reading), reading == Reading::Strict ? m_strict : m_loose,
                                std::string_view("**"),
                                [](const std::string& wanted, const std::string& segment) {
                                    return matchesWithWildcards(wanted, segment, '*', std::equal_to<>());
                                });
}

} // namespace paddock::http
