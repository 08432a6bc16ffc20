#include "app/cli/user_terminal.h"

#include "app/cli/output.h"
#include "core/base/sys/fd.h"
#include "core/base/text/bytes.h"

#include <sys/ioctl.h>
#include <unistd.h>

namespace paddock::cli {

bool ownsTerminal(int fd)
{
    // A terminal that is not the controlling one has no foreground to be in.
    const pid_t foreground = ::tcgetpgrp(fd);
    return ::isatty(fd) != 0 && (foreground <= 0 || foreground == ::getpgrp());
}

api::TerminalOptions terminalSize()
{
    winsize size{};
    if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) < 0 || size.ws_row == 0 || size.ws_col == 0)
        size = {24, 80, 0, 0};
    return {.rows = size.ws_row, .cols = size.ws_col};
}

void UserTerminal::makeRaw(int keyboard)
{
    termios modes{};
    if (isRaw() || !ownsTerminal(keyboard) || ::tcgetattr(keyboard, &modes) < 0)
        return;
    m_keyboard = keyboard;
    m_saved = modes;
    ::cfmakeraw(&modes);
    ::tcsetattr(m_keyboard, TCSADRAIN, &modes);
}

void UserTerminal::restore()
{
    std::string reset = std::exchange(m_alternateScreen, false) ? "\x1b[?1049l" : "";
    // The cursor, keypad, mouse, focus, paste and keyboard modes, the scroll region, and the colours.
    if (std::exchange(m_modesSet, false))
        reset += "\x1b[?25h\x1b[?7h\x1b[?1;1000;1002;1003;1004;1006;2004;2026l\x1b>\x1b[<99u\x1b[>4m\x1b[0 q"
                 "\x1b"
                 "7\x1b[r\x1b"
                 "8\x1b[m";
    ignore(sys::writeAll(STDOUT_FILENO, reset));
    if (const auto modes = std::exchange(m_saved, std::nullopt))
        ::tcsetattr(m_keyboard, TCSADRAIN, &*modes);
}

// The daemon sends only whole sequences, so none is split between two calls.
void UserTerminal::observe(std::string_view output)
{
    for (auto at = output.find("\x1b["); at != std::string_view::npos; at = output.find("\x1b[", at + 1)) {
        const auto sequence = output.substr(at + 2);
        m_modesSet = m_modesSet || sequence.starts_with('?') || sequence.starts_with('>');
        if (sequence.starts_with("?1049h") || sequence.starts_with("?1049l"))
            m_alternateScreen = sequence[5] == 'h';
    }
    if (!output.empty())
        m_atLineStart = output.ends_with('\n');
}

void UserTerminal::show(std::string_view message) const
{
    if (!isRaw() || ::isatty(STDERR_FILENO) == 0)
        return say(message);
    const std::string words = "paddock: " + text::visible(message);
    // A full-screen program gets it on its last row, cut off at the edge, and paints over it later.
    ignore(sys::writeAll(STDERR_FILENO, m_alternateScreen ? "\a\x1b"
                                                            "7\x1b[999H\x1b[?7l\x1b[0;7m" +
                                                                words +
                                                                "\x1b[K\x1b[?7h\x1b"
                                                                "8"
                                                          : (m_atLineStart ? "" : "\r\n") + words + "\r\n"));
}

} // namespace paddock::cli
