#include "core/base/terminal/outer_terminal.h"

#include "core/base/terminal/allowed_sequences.h"
#include "core/base/terminal/desktop_requests.h"
#include "core/base/terminal/queries.h"

namespace paddock::terminal {

struct OuterTerminal::Parts {
    Parts(int rows, int cols) : screen(rows, cols) {}

    Screen screen;
    Parser parser;
    std::optional<DefaultColors> colors;
};

OuterTerminal::OuterTerminal(int rows, int cols) : m_parts(std::make_unique<Parts>(rows, cols)) {}
OuterTerminal::OuterTerminal(OuterTerminal&&) noexcept = default;
OuterTerminal& OuterTerminal::operator=(OuterTerminal&&) noexcept = default;
OuterTerminal::~OuterTerminal() = default;

OuterTerminal::Fed OuterTerminal::feed(std::string_view bytes)
{
    Fed fed;
    fed.output.reserve(bytes.size());
    m_parts->parser.feed(bytes, [&](Token& token) {
        if (auto words = callIn(token)) {
            fed.bell = true;
            if (!words->empty())
                fed.call = std::move(*words);
        }
        if (vet(token)) {
            fed.output += token.bytes;
            m_parts->screen.apply(token);
        } else if (auto copied = clipboardTextIn(token)) {
            fed.clipboard = std::move(*copied);
        } else {
            fed.replies += answer(token, m_parts->screen, m_parts->colors);
        }
    });
    return fed;
}

void OuterTerminal::resize(int rows, int cols)
{
    m_parts->screen.resize(rows, cols);
}

int OuterTerminal::rows() const
{
    return m_parts->screen.rows();
}

int OuterTerminal::cols() const
{
    return m_parts->screen.cols();
}

void OuterTerminal::setColors(std::uint32_t foreground, std::uint32_t background)
{
    m_parts->colors = {foreground, background};
}

std::string OuterTerminal::repaint() const
{
    return m_parts->screen.repaint();
}

} // namespace paddock::terminal
