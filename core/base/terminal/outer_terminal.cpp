#include "core/base/terminal/outer_terminal.h"

#include "core/base/terminal/allowed_sequences.h"
#include "core/base/terminal/desktop_requests.h"
#include "core/base/terminal/queries.h"

#include <algorithm>
#include <utility>

namespace paddock::terminal {

struct OuterTerminal::Parts {
    Parts(int rows, int cols) : screen(rows, cols) {}

    /// Follows mode 2031, and answers a query for it.
    bool answersForScheme(const Token& token, std::string& replies)
    {
        if (token.kind == Token::Escape && token.name == "c")
            reportsScheme = false;
        if (token.kind != Token::Csi || !token.name.starts_with('?') ||
            std::ranges::count(token.parameters, schemeReportsMode, &Token::Parameter::value) == 0)
            return false;
        if (token.name == "?h" || token.name == "?l")
            reportsScheme = token.name == "?h";
        if (token.name != "?$p")
            return false;
        replies += reportsScheme ? "\x1b[?2031;1$y" : "\x1b[?2031;2$y";
        return true;
    }

    Screen screen;
    Parser parser;
    std::optional<DefaultColors> colors;
    bool reportsScheme = false;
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
        if (m_parts->answersForScheme(token, fed.replies))
            return;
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

const Screen& OuterTerminal::screen() const
{
    return m_parts->screen;
}

std::string OuterTerminal::setColors(std::uint32_t foreground, std::uint32_t background)
{
    const DefaultColors colors{foreground, background};
    const bool changed = std::exchange(m_parts->colors, colors) != colors;
    return changed && m_parts->reportsScheme ? colors.schemeReport() : "";
}

std::string OuterTerminal::repaint() const
{
    return m_parts->screen.repaint();
}

} // namespace paddock::terminal
