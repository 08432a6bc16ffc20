#include "core/base/text/shape.h"

#include <algorithm>
#include <utility>

namespace paddock::text {
namespace {

constexpr int mostOpenBrackets = 64;

/// Where the string that opens at `at` closes, or the end of the text.
std::size_t closingQuote(std::string_view text, std::size_t at)
{
    while ((at = text.find('"', at + 1)) != std::string_view::npos)
        if (const auto backslashes = at - 1 - text.find_last_not_of('\\', at - 1); backslashes % 2 == 0)
            return at;
    return text.size();
}

/// Roughly what the library allocates for one byte outside a string.
std::size_t memoryFor(char byte)
{
    switch (byte) {
    case ',':
        return 32;
    case '"':
    case ':':
        return 48;
    case '[':
    case '{':
    // These are spelt out, several times over, in the message about a fault that follows them.
    case '\t':
    case '\n':
    case '\r':
        return 64;
    default:
        return 0;
    }
}

/// An error may quote a value, with each unusual byte spelt out, and is copied on its way to the client.
std::size_t memoryToQuote(std::string_view string)
{
    constexpr std::size_t harmlessLength = 64 << 10;
    const auto isUnusual = [](unsigned char byte) { return byte > '~' || byte == '\\'; };
    return string.size() <= harmlessLength ? 0 : 32 * std::ranges::count_if(string, isUnusual);
}

} // namespace

Result<> checkJsonShape(std::string_view text, std::size_t memory)
{
    std::ptrdiff_t depth = 0;
    std::size_t needed = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char byte = text[at];
        needed += memoryFor(byte);
        if (needed > memory)
            return fail(Error::Code::Limit, "the message has too many values; send it in parts");
        if (byte == '"') {
            const auto start = std::exchange(at, closingQuote(text, at));
            needed += memoryToQuote(text.substr(start, at - start));
            if (needed > memory)
                return fail(Error::Code::Limit,
                            "the message has a string of megabytes that is not plain ASCII");
        } else if (byte == ']' || byte == '}') {
            --depth;
        } else if ((byte == '[' || byte == '{') && ++depth > mostOpenBrackets) {
            return fail(Error::Code::Protocol, "the message is nested more than 64 deep");
        }
    }
    return {};
}

} // namespace paddock::text
