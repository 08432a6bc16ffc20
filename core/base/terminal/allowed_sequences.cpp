#include "core/base/terminal/allowed_sequences.h"

#include "core/base/text/bytes.h"

#include <algorithm>
#include <array>

namespace paddock::terminal {

namespace {

using namespace std::string_view_literals;

constexpr std::array harmlessEscapes{"7"sv, "8"sv, "="sv,  ">"sv,  "D"sv,  "E"sv, "H"sv,
                                     "M"sv, "c"sv, "(B"sv, "(0"sv, ")B"sv, ")0"sv};
constexpr std::array harmlessModes{1,    5,    6,    7,    12,   25,   47,   1000, 1002,
                                   1003, 1004, 1006, 1007, 1047, 1048, 1049, 2004, 2026};
constexpr int mostRepeats = 1000;

bool vetModes(Token& token)
{
    const auto unknown = [](const Token::Parameter& mode) {
        return mode.sub || std::ranges::find(harmlessModes, mode.value) == harmlessModes.end();
    };
    if (std::erase_if(token.parameters, unknown) > 0) {
        token.bytes = "\x1b[?";
        for (const auto& mode : token.parameters)
            token.bytes += std::to_string(mode.value) + ';';
        token.bytes.back() = token.name.back();
    }
    return !token.parameters.empty();
}

bool vetCsi(Token& token)
{
    const auto& name = token.name;
    if (name == "m")
        return true;
    if (name == "?h" || name == "?l")
        return vetModes(token);
    if (token.parameters.size() > 2 || std::ranges::any_of(token.parameters, &Token::Parameter::sub))
        return false;
    if (name == "b" && token.count() > mostRepeats) {
        token.parameters = {{mostRepeats}};
        token.bytes = "\x1b[" + std::to_string(mostRepeats) + 'b';
    }
    if (name.size() == 1 && "@ABCDEFGHIJKLMPSTXZ`abdefgr"sv.contains(name[0]))
        return true;
    if (name == "s" || name == "u")
        return token.parameters.empty();
    if (name == "h" || name == "l") // Insert mode.
        return token.parameters.size() == 1 && token.parameter(0) == 4;
    if (name == "t") // Saving and restoring the title.
        return token.parameter(0) == 22 || token.parameter(0) == 23;
    if (name == ">m") // xterm's modifyOtherKeys.
        return token.parameter(0) == 4;
    return name == " q" || name == "!p" || name == "?J" || name == "?K" || name == ">u" || name == "<u" ||
           name == "=u";
}

bool isPlainText(std::string_view bytes)
{
    while (!bytes.empty()) {
        const auto character = text::decodeUtf8(bytes);
        if (character.length == 0 || character.value < 0x20 ||
            (character.value >= 0x7f && character.value < 0xa0))
            return false;
        bytes.remove_prefix(character.length);
    }
    return true;
}

bool vetOsc(Token& token)
{
    const auto body = token.body();
    if (body.starts_with("0;") || body.starts_with("1;") || body.starts_with("2;"))
        return body.size() <= 512 && isPlainText(body);
    if (!body.starts_with("8;"))
        return false;
    const auto separator = body.find(';', 2);
    const auto target = separator == std::string_view::npos ? "?"sv : body.substr(separator + 1);
    const bool ascii = std::ranges::all_of(body, [](char byte) { return byte > ' ' && byte < 0x7f; });
    const bool web = target.empty() || target.starts_with("http://") || target.starts_with("https://");
    if (!ascii || !web || body.size() > 2100)
        token.bytes = "\x1b]8;;\x1b\\";
    return true;
}

} // namespace

bool vet(Token& token)
{
    switch (token.kind) {
    case Token::Text:
        return true;
    case Token::Control:
        return token.bytes[0] >= '\a' && token.bytes[0] <= 0x0f;
    case Token::Escape:
        return std::ranges::find(harmlessEscapes, token.name) != harmlessEscapes.end();
    case Token::Csi:
        return vetCsi(token);
    case Token::Osc:
        return vetOsc(token);
    case Token::Dcs:
        break;
    }
    return false;
}

} // namespace paddock::terminal
