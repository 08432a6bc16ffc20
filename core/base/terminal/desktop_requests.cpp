#include "core/base/terminal/desktop_requests.h"

#include "core/base/text/bytes.h"

#include <algorithm>

namespace paddock::terminal {

std::optional<std::string> callIn(const Token& token)
{
    if (token.kind == Token::Control && token.bytes[0] == '\a')
        return "";
    if (token.kind != Token::Osc)
        return std::nullopt;
    const auto body = token.body();
    // After a number, OSC 9 is one of ConEmu's commands, such as a progress bar.
    if (const auto end = body.find_first_not_of("0123456789", 2);
        body.starts_with("9;") && end != std::string_view::npos && (end == 2 || body[end] != ';'))
        return std::string(body.substr(2));
    constexpr std::string_view notify = "777;notify;";
    if (!body.starts_with(notify))
        return std::nullopt;
    std::string words(body.substr(notify.size()));
    if (const auto titleEnd = words.find(';'); titleEnd != std::string::npos)
        words.replace(titleEnd, 1, ": ");
    return words;
}

std::optional<std::string> clipboardTextIn(const Token& token)
{
    if (token.kind != Token::Osc || !token.body().starts_with("52;"))
        return std::nullopt;
    const auto body = token.body();
    const std::string bytes = text::fromBase64(body.substr(body.rfind(';') + 1)).value_or("");
    // The text may be pasted into a terminal of the host, where an escape would press keys.
    std::string plain;
    for (std::string_view rest = bytes; !rest.empty();) {
        const auto [character, length] = text::decodeUtf8(rest);
        if (character == '\t' || character == '\n' || character >= 0xa0 ||
            (character >= 0x20 && character < 0x7f))
            plain += rest.substr(0, length);
        rest.remove_prefix(std::max<std::size_t>(length, 1));
    }
    if (plain.empty())
        return std::nullopt;
    return plain;
}

} // namespace paddock::terminal
