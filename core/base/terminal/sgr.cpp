#include "core/base/terminal/sgr.h"

#include <algorithm>
#include <span>

namespace paddock::terminal {

namespace {

using Parameters = std::span<const Token::Parameter>;

struct FlagCodes {
    Style::Flag flag;
    int on;
    int off;
};
constexpr std::array<FlagCodes, 7> flagCodes{{{Style::Bold, 1, 22},
                                              {Style::Faint, 2, 22},
                                              {Style::Italic, 3, 23},
                                              {Style::Underline, 4, 24},
                                              {Style::Reverse, 7, 27},
                                              {Style::Hidden, 8, 28},
                                              {Style::Strike, 9, 29}}};

std::uint8_t component(const Token::Parameter& parameter)
{
    return static_cast<std::uint8_t>(std::clamp(parameter.value, 0, 255));
}

/// Reads "5;N" or "2;R;G;B", and returns how many parameters that took.
std::size_t readColor(Parameters parameters, bool colons, Color& color)
{
    if (parameters.size() >= 2 && parameters[0].value == 5) {
        color = {Color::Indexed, component(parameters[1])};
        return 2;
    }
    if (parameters.size() >= 4 && parameters[0].value == 2) {
        // With colons, a colour space may come first.
        const auto rgb = parameters.subspan(colons && parameters.size() > 4 ? 2 : 1);
        color = {Color::Rgb, component(rgb[0]), component(rgb[1]), component(rgb[2])};
        return 4;
    }
    return parameters.size();
}

void applyCode(Style& style, int code)
{
    const auto indexed = [](int index) { return Color{Color::Indexed, static_cast<std::uint8_t>(index)}; };
    if (code <= 0)
        style = {.link = style.link};
    else if (code >= 30 && code <= 39)
        style.foreground = code == 39 ? Color{} : indexed(code - 30);
    else if (code >= 40 && code <= 49)
        style.background = code == 49 ? Color{} : indexed(code - 40);
    else if (code >= 90 && code <= 97)
        style.foreground = indexed(code - 90 + 8);
    else if (code >= 100 && code <= 107)
        style.background = indexed(code - 100 + 8);
    else if (code == 21)
        style.flags |= Style::Underline;
    for (const auto& [flag, on, off] : flagCodes) {
        if (code == on)
            style.flags |= flag;
        else if (code == off)
            style.flags &= ~flag;
    }
}

void writeColor(std::string& out, Color color, int base)
{
    const auto add = [&](int number) { out += ';' + std::to_string(number); };
    if (color.kind == Color::Rgb) {
        for (const int number : {base + 8, 2, +color.red, +color.green, +color.blue})
            add(number);
    } else if (color.kind == Color::Indexed && color.red < 16) {
        add(color.red < 8 ? base + color.red : base + 60 + color.red - 8);
    } else if (color.kind == Color::Indexed) {
        for (const int number : {base + 8, 5, +color.red})
            add(number);
    }
}

} // namespace

void applySgr(Style& style, const std::vector<Token::Parameter>& parameters)
{
    if (parameters.empty())
        applyCode(style, 0);
    for (Parameters rest(parameters); !rest.empty();) {
        const int code = rest[0].value;
        rest = rest.subspan(1);
        const auto subs = rest.first(std::ranges::find(rest, false, &Token::Parameter::sub) - rest.begin());
        std::size_t used = subs.size();
        if (code == 38 || code == 48 || code == 58) {
            Color underline;
            Color& color = code == 38 ? style.foreground : code == 48 ? style.background : underline;
            if (subs.empty())
                used = readColor(rest, false, color);
            else
                readColor(subs, true, color);
        } else {
            applyCode(style, code == 4 && !subs.empty() && subs[0].value == 0 ? 24 : code);
        }
        rest = rest.subspan(used);
    }
}

std::string sgrParameters(const Style& style)
{
    std::string out = "0";
    for (const auto& codes : flagCodes) {
        if (style.has(codes.flag))
            out += ';' + std::to_string(codes.on);
    }
    writeColor(out, style.foreground, 30);
    writeColor(out, style.background, 40);
    return out;
}

} // namespace paddock::terminal
