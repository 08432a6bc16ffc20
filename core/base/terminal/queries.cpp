#include "core/base/terminal/queries.h"

#include "core/base/terminal/sgr.h"

#include <cstdio>

namespace paddock::terminal {

namespace {

std::string numberPair(int first, int second)
{
    return std::to_string(first) + ';' + std::to_string(second);
}

/// 0 for an unknown mode, 1 for set and 2 for reset.
int modeState(int mode, const Screen& screen)
{
    Modes modes = screen.modes();
    if (const bool* flag = modes.flag(mode))
        return *flag ? 1 : 2;
    if (mode == 1000 || mode == 1002 || mode == 1003)
        return modes.mouse == mode ? 1 : 2;
    if (mode == 47 || mode == 1047 || mode == 1049)
        return screen.alternate() ? 1 : 2;
    return 0;
}

std::string answerCsi(const Token& token, const Screen& screen)
{
    const auto& name = token.name;
    const int first = token.parameter(0);
    if (name == "c" && first == 0)
        return "\x1b[?62;22c"; // A VT220 with colour.
    if (name == ">c" && first == 0)
        return "\x1b[>0;100;0c"; // What libvterm says, and vim knows.
    if (name == ">q" && first == 0)
        return "\x1bP>|Paddock\x1b\\";
    if (name == "n" && first == 5)
        return "\x1b[0n";
    if ((name == "n" || name == "?n") && first == 6) {
        const int top = screen.modes().origin ? screen.marginTop() : 0;
        return (name == "n" ? "\x1b[" : "\x1b[?") +
               numberPair(screen.cursor().row - top + 1, screen.cursor().col + 1) + 'R';
    }
    if (name == "?$p")
        return "\x1b[?" + numberPair(first, modeState(first, screen)) + "$y";
    if (name == "$p")
        return "\x1b[" + numberPair(first, first != 4 ? 0 : screen.modes().insert ? 1 : 2) + "$y";
    if (name == "t" && first == 18)
        return "\x1b[8;" + numberPair(screen.rows(), screen.cols()) + 't';
    return {};
}

std::string answerOsc(const Token& token, const DefaultColors& colors)
{
    const auto body = token.body();
    if (body != "10;?" && body != "11;?")
        return {};
    const std::uint32_t color = body == "10;?" ? colors.foreground : colors.background;
    const auto channel = [color](int shift) { return ((color >> shift) & 0xff) * 0x101; };
    std::array<char, 32> rgb{};
    std::snprintf(rgb.data(), rgb.size(), "rgb:%04x/%04x/%04x", channel(16), channel(8), channel(0));
    return "\x1b]" + std::string(body.substr(0, 3)) + rgb.data() +
           (token.bytes.back() == '\a' ? "\a" : "\x1b\\");
}

std::string answerDcs(std::string_view body, const Screen& screen)
{
    if (body == "$qm")
        return "\x1bP1$r" + sgrParameters(screen.pen()) + "m\x1b\\";
    if (body == "$qr")
        return "\x1bP1$r" + numberPair(screen.marginTop() + 1, screen.marginBottom()) + "r\x1b\\";
    if (body == "$q q")
        return "\x1bP1$r" + std::to_string(std::max(screen.modes().cursorShape, 1)) + " q\x1b\\";
    if (body.starts_with("$q"))
        return "\x1bP0$r\x1b\\";
    return body.starts_with("+q") ? "\x1bP0+r\x1b\\" : "";
}

} // namespace

std::string DefaultColors::schemeReport() const
{
    const auto brightness = [](std::uint32_t color) {
        return 2 * (color >> 16) + 7 * ((color >> 8) & 0xff) + (color & 0xff);
    };
    return brightness(background) < brightness(foreground) ? "\x1b[?997;1n" : "\x1b[?997;2n";
}

std::string answer(const Token& token, const Screen& screen, const std::optional<DefaultColors>& colors)
{
    if (token.kind == Token::Csi && token.name == "?n" && token.parameter(0) == 996)
        return colors ? colors->schemeReport() : "";
    if (token.kind == Token::Csi)
        return answerCsi(token, screen);
    if (token.kind == Token::Osc && colors)
        return answerOsc(token, *colors);
    if (token.kind == Token::Dcs)
        return answerDcs(token.body(), screen);
    return {};
}

} // namespace paddock::terminal
