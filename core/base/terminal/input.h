#pragma once

#include "core/base/terminal/cell.h"
#include "core/base/terminal/modes.h"

/// What a terminal sends for keys, the mouse and pasted text, in the way of xterm.
namespace paddock::terminal {

/// The values are those of the protocol.
enum Modifier { Shift = 1, Alt = 2, Ctrl = 4 };

enum class Key {
    Up,
    Down,
    Right,
    Left,
    Home,
    End,
    Insert,
    Delete,
    PageUp,
    PageDown,
    Enter,
    Tab,
    Backspace,
    Escape
};

std::string encodeKey(Key key, int modifiers, const Modes& modes);
/// F1 to F12.
std::string encodeFunctionKey(int number, int modifiers);
/// A key that types this character when Ctrl and Alt are up.
std::string encodeCharacter(char32_t character, int modifiers);

enum class MouseButton { Left = 0, Middle = 1, Right = 2, None = 3, WheelUp = 64, WheelDown = 65 };
enum class MouseAction { Press, Release, Move };

/// Empty if the program has not asked for this kind of event.
std::string encodeMouse(MouseButton button, MouseAction action, Position position, int modifiers,
                        const Modes& modes);

/// Control characters are left out, so that the text can neither end the brackets nor press keys.
std::string encodePaste(std::string_view text, const Modes& modes);

} // namespace paddock::terminal
