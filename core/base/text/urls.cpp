#include "core/base/text/urls.h"

#include <algorithm>

namespace paddock::text {
namespace {

/// The quote that opens the URL whose scheme ends `before`, or 0.
char quoteBeforeScheme(std::string_view before)
{
    const auto at =
        before.find_last_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-.");
    return at != std::string_view::npos && (before[at] == '"' || before[at] == '\'') ? before[at] : '\0';
}

/// A password may hold quotes, so only the one that closes the URL ends it. That is not one which is escaped,
/// or at which a shell's word goes on.
std::string_view authorityAtStart(std::string_view rest, char quote)
{
    rest = rest.substr(0, rest.find_first_of("/ \t\r\n"));
    const auto closing = quote == 0 ? std::string_view::npos : rest.find(quote);
    if (closing == std::string_view::npos || rest.substr(0, closing).ends_with('\\') ||
        rest.substr(closing + 1).find_first_of("\\\"'") == 0)
        return rest;
    return rest.substr(0, closing);
}

} // namespace

std::string withoutUrlCredentials(std::string_view text)
{
    std::string out;
    for (auto mark = text.find("://"); mark != std::string_view::npos; mark = text.find("://")) {
        const auto before = text.substr(0, mark);
        out += text.substr(0, mark + 3);
        text.remove_prefix(mark + 3);
        const auto at = authorityAtStart(text, quoteBeforeScheme(before)).rfind('@');
        if (at == std::string_view::npos)
            continue;
        if (before.ends_with("ssh"))
            out.append(text.substr(0, std::min(at, text.find(':')))).append("@");
        text.remove_prefix(at + 1);
    }
    return out.append(text);
}

} // namespace paddock::text
