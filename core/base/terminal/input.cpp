#include "core/base/terminal/input.h"

#include "core/base/text/bytes.h"

namespace paddock::terminal {

namespace {

std::string letterKey(char letter, int modifiers, bool application)
{
    if (modifiers != 0)
        return "\x1b[1;" + std::to_string(modifiers + 1) + letter;
    return std::string(application ? "\x1bO" : "\x1b[") + letter;
}

std::string numberKey(int number, int modifiers)
{
    return "\x1b[" + std::to_string(number) + (modifiers != 0 ? ';' + std::to_string(modifiers + 1) : "") +
           '~';
}

std::string withAlt(const std::string& bytes, int modifiers)
{
    return (modifiers & Alt) != 0 ? '\x1b' + bytes : bytes;
}

std::string enterKey(int modifiers, const Modes& modes)
{
    if (modifiers == 0)
        return "\r";
    if (!modes.keyboardFlags.empty() && modes.keyboardFlags.back() != 0)
        return "\x1b[13;" + std::to_string(modifiers + 1) + 'u';
    if (modes.modifyOtherKeys == 2)
        return "\x1b[27;" + std::to_string(modifiers + 1) + ";13~";
    // Agents that asked for neither protocol take Alt+Enter for a new line in the prompt.
    return modifiers == Ctrl ? "\r" : "\x1b\r";
}

} // namespace

std::string encodeKey(Key key, int modifiers, const Modes& modes)
{
    switch (key) {
    case Key::Insert:
        return numberKey(2, modifiers);
    case Key::Delete:
        return numberKey(3, modifiers);
    case Key::PageUp:
        return numberKey(5, modifiers);
    case Key::PageDown:
        return numberKey(6, modifiers);
    case Key::Enter:
        return enterKey(modifiers, modes);
    case Key::Tab:
        return withAlt((modifiers & Shift) != 0 ? "\x1b[Z" : "\t", modifiers);
    case Key::Backspace:
        return withAlt((modifiers & Ctrl) != 0 ? "\b" : "\x7f", modifiers);
    case Key::Escape:
        return withAlt("\x1b", modifiers);
    default:
        return letterKey("ABCDHF"[static_cast<int>(key)], modifiers, modes.applicationCursor);
    }
}

std::string encodeFunctionKey(int number, int modifiers)
{
    constexpr std::array codes{15, 17, 18, 19, 20, 21, 23, 24};
    return number <= 4 ? letterKey(static_cast<char>('O' + number), modifiers, true)
                       : numberKey(codes[number - 5], modifiers);
}

std::string encodeCharacter(char32_t character, int modifiers)
{
    if ((modifiers & Ctrl) != 0) {
        if (character == ' ' || character == '2')
            character = 0;
        else if (character >= '3' && character <= '7')
            character = character - '3' + 0x1b;
        else if (character == '/' || character == '-')
            character = 0x1f;
        else if (character == '8' || character == '?')
            character = 0x7f;
        else if (character >= '@' && character <= '~')
            character &= 0x1f;
    }
    std::string bytes;
    text::appendUtf8(bytes, character);
    return withAlt(bytes, modifiers);
}

std::string encodeMouse(MouseButton button, MouseAction action, Position position, int modifiers,
                        const Modes& modes)
{
    const int needed = action != MouseAction::Move ? 1000 : button != MouseButton::None ? 1002 : 1003;
    if (modes.mouse < needed)
        return {};
    const bool released = action == MouseAction::Release;
    const int code = static_cast<int>(released && !modes.sgrMouse ? MouseButton::None : button) +
                     modifiers * 4 + (action == MouseAction::Move ? 32 : 0);
    if (modes.sgrMouse) {
        return "\x1b[<" + std::to_string(code) + ';' + std::to_string(position.col + 1) + ';' +
               std::to_string(position.row + 1) + (released ? 'm' : 'M');
    }
    // The old encoding has one byte for a coordinate.
    if (position.col > 222 || position.row > 222)
        return {};
    return std::string("\x1b[M") + static_cast<char>(32 + code) + static_cast<char>(33 + position.col) +
           static_cast<char>(33 + position.row);
}

std::string encodePaste(std::string_view text, const Modes& modes)
{
    std::string out;
    while (!text.empty()) {
        const auto [character, length] = text::decodeUtf8(text);
        if (text.starts_with("\r\n")) {
            // The line feed that follows stands for both.
        } else if (text[0] == '\n' || text[0] == '\r') {
            out += '\r';
        } else if (character == '\t' || character >= 0xa0 || (character >= 0x20 && character < 0x7f)) {
            out += text.substr(0, length);
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return modes.bracketedPaste && !out.empty() ? "\x1b[200~" + out + "\x1b[201~" : out;
}

} // namespace paddock::terminal
