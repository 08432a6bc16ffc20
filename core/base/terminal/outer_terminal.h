#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace paddock::terminal {

class Screen;

/// The terminal that a sandboxed program believes it talks to. It keeps the screen, answers the
/// program's queries, and decides which bytes may reach the terminals of clients.
///
/// Any bytes are accepted, and nothing fails. Sizes are clamped to 1..500 rows and 2..1000 columns.
/// One thread at a time may use an object.
class OuterTerminal {
public:
    OuterTerminal(int rows, int cols);
    OuterTerminal(OuterTerminal&&) noexcept;
    OuterTerminal& operator=(OuterTerminal&&) noexcept;
    ~OuterTerminal();

    struct Fed {
        /// For clients: whole characters and whole sequences that only draw or set an input mode.
        std::string output;
        /// For the program, to be written to the pty.
        std::string replies;
        /// The program rang the bell or sent a notification, whose words are then in `call`.
        bool bell = false;
        std::string call;
        /// The last text that the program wanted on the clipboard, or empty.
        std::string clipboard;
    };
    /// A character or sequence that is cut off at the end is kept for the next call.
    Fed feed(std::string_view bytes);

    void resize(int rows, int cols);
    int rows() const;
    int cols() const;
    const Screen& screen() const;

    /// The default text and background colours, as 0xRRGGBB. Until they are known, a program that asks
    /// for them gets no answer, since a wrong one would make it choose unreadable colours.
    /// Returns what to write to the pty, if the program asked to be told of a change (mode 2031).
    std::string setColors(std::uint32_t foreground, std::uint32_t background);

    /// Brings a fresh terminal of this size to the present state: scrollback, both screens, cursor and modes.
    std::string repaint() const;

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace paddock::terminal
