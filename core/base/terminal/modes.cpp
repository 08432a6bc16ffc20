#include "core/base/terminal/modes.h"

namespace paddock::terminal {

namespace {

constexpr std::array<std::pair<int, bool Modes::*>, 11> modeFlags{{{1, &Modes::applicationCursor},
                                                                   {5, &Modes::reverseVideo},
                                                                   {6, &Modes::origin},
                                                                   {7, &Modes::autowrap},
                                                                   {12, &Modes::cursorBlinks},
                                                                   {25, &Modes::cursorVisible},
                                                                   {1004, &Modes::focusReports},
                                                                   {1006, &Modes::sgrMouse},
                                                                   {1007, &Modes::alternateScroll},
                                                                   {2004, &Modes::bracketedPaste},
                                                                   {2026, &Modes::synchronized}}};

} // namespace

std::string Modes::Characters::sequences() const
{
    return std::string(lines[0] ? "\x1b(0" : "\x1b(B") + (lines[1] ? "\x1b)0" : "\x1b)B") +
           (shifted ? "\x0e" : "\x0f");
}

bool* Modes::flag(int mode)
{
    for (const auto& [number, member] : modeFlags) {
        if (number == mode)
            return &(this->*member);
    }
    return nullptr;
}

std::string Modes::sequences() const
{
    const Modes fresh;
    std::string out;
    for (const auto& [number, member] : modeFlags) {
        if (this->*member != fresh.*member)
            out += "\x1b[?" + std::to_string(number) + (this->*member ? 'h' : 'l');
    }
    if (applicationKeypad)
        out += "\x1b=";
    if (insert)
        out += "\x1b[4h";
    if (mouse != 0)
        out += "\x1b[?" + std::to_string(mouse) + 'h';
    if (cursorShape != 0)
        out += "\x1b[" + std::to_string(cursorShape) + " q";
    if (modifyOtherKeys != 0)
        out += "\x1b[>4;" + std::to_string(modifyOtherKeys) + 'm';
    for (const int flags : keyboardFlags)
        out += "\x1b[>" + std::to_string(flags) + 'u';
    if (characters != fresh.characters)
        out += characters.sequences();
    return out;
}

} // namespace paddock::terminal
