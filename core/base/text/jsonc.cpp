#include "core/base/text/jsonc.h"

#include <algorithm>
#include <string_view>

namespace paddock::text {
namespace {

/// The length of the string, comment or single character at the start of `rest`. 0 for an unclosed comment.
std::size_t jsoncTokenLength(std::string_view rest)
{
    if (rest.starts_with("//"))
        return std::min(rest.find_first_of("\r\n"), rest.size());
    if (rest.starts_with("/*")) {
        const auto end = rest.find("*/", 2);
        return end == std::string_view::npos ? 0 : end + 2;
    }
    if (!rest.starts_with('"'))
        return 1;
    std::size_t end = 1;
    while (end < rest.size() && rest[end] != '"')
        end += rest[end] == '\\' ? 2 : 1;
    return std::min(end + 1, rest.size());
}

} // namespace

std::string asStrictJson(std::string text)
{
    std::size_t comma = std::string::npos;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t length = jsoncTokenLength(std::string_view(text).substr(at));
        if (length == 0)
            break;
        const char first = text[at];
        if (first == '/' && length > 1) {
            for (std::size_t inside = at; inside < at + length; ++inside)
                text[inside] = text[inside] == '\n' ? '\n' : ' ';
        } else if (!std::string_view(" \t\r\n").contains(first)) {
            if ((first == '}' || first == ']') && comma != std::string::npos)
                text[comma] = ' ';
            comma = first == ',' ? at : std::string::npos;
        }
        at += length;
    }
    return text;
}

} // namespace paddock::text
