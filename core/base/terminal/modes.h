#pragma once

#include <array>
#include <string>
#include <vector>

namespace paddock::terminal {

/// The settings that a program has chosen and that outlast what it draws.
struct Modes {
    bool applicationCursor = false;
    bool applicationKeypad = false;
    bool reverseVideo = false;
    bool origin = false;
    bool autowrap = true;
    bool insert = false;
    bool cursorVisible = true;
    bool cursorBlinks = false;
    bool focusReports = false;
    bool sgrMouse = false;
    bool alternateScroll = true;
    bool bracketedPaste = false;
    /// The program is in the middle of a frame, and asks that it not be shown yet.
    bool synchronized = false;
    /// 0, or the mode that is set: 1000 (buttons), 1002 (and drags) or 1003 (and all motion).
    int mouse = 0;
    /// 0 to 2 are a block, 3 and 4 an underline, 5 and 6 a bar.
    int cursorShape = 0;
    int modifyOtherKeys = 0;
    /// The stack of flags of kitty's keyboard protocol.
    std::vector<int> keyboardFlags;

    /// Which of the character sets G0 and G1 draw lines, and whether G1 is in use.
    struct Characters {
        std::array<bool, 2> lines{};
        bool shifted = false;

        std::string sequences() const;
        bool operator==(const Characters&) const = default;
    } characters;

    /// The flag behind a DEC private mode, or null if it has none.
    bool* flag(int mode);
    /// What sets these modes on a fresh terminal. It may move the cursor.
    std::string sequences() const;
    bool operator==(const Modes&) const = default;
};

} // namespace paddock::terminal
