#pragma once

#include <string_view>

namespace paddock::agents {

/// What some input amounts to, in any of the encodings that a program can ask for.
struct Keystrokes {
    bool cancels = false; ///< Esc or Ctrl-C.
    bool enters = false;
    bool any = false;          ///< False for reports of the mouse and the focus.
    std::size_t unentered = 0; ///< How many characters are now typed and not entered.
};
Keystrokes readKeystrokes(std::string_view input, std::size_t unentered);

} // namespace paddock::agents
