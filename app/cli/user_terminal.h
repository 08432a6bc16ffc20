#pragma once

#include "core/api/types/sandbox.h"

#include <optional>
#include <termios.h>

namespace paddock::cli {

/// Whether the descriptor is a terminal that this process may read now.
bool ownsTerminal(int fd = 0);
/// {rows, cols} of standard output, or 24 by 80.
api::TerminalOptions terminalSize();

/// The user's real terminal while a sandboxed command draws on it. Whatever that command switched on is
/// switched off again when this goes.
class UserTerminal {
public:
    UserTerminal() = default;
    UserTerminal(const UserTerminal&) = delete;
    ~UserTerminal() { restore(); }

    /// Passes every key through, Ctrl-C and Ctrl-Z included.
    void makeRaw(int keyboard);
    bool isRaw() const { return m_saved.has_value(); }
    void restore();

    /// Call it with all that is written to the terminal.
    void observe(std::string_view output);
    /// Paddock's own words, placed so that they harm the command's screen as little as possible.
    void show(std::string_view message) const;

private:
    int m_keyboard = -1;
    std::optional<termios> m_saved;
    bool m_modesSet = false;
    bool m_alternateScreen = false;
    bool m_atLineStart = true;
};

} // namespace paddock::cli
