#include "core/base/terminal/host_terminal.h"

#include "core/base/terminal/appeals.h"
#include "core/base/terminal/queries.h"
#include "core/base/terminal/vetting.h"

namespace paddock::terminal {

struct HostTerminal::Parts {
    Parts(int rows, int cols) : screen(rows, cols) {}

    Screen screen;
    Parser parser;
    std::optional<DefaultColors> colors;
};

HostTerminal::HostTerminal(int rows, int cols) : m_parts(std::make_unique<Parts>(rows, cols)) {}
HostTerminal::HostTerminal(HostTerminal&&) noexcept = default;
HostTerminal& HostTerminal::operator=(HostTerminal&&) noexcept = default;
HostTerminal::~HostTerminal() = default;

HostTerminal::Fed HostTerminal::feed(std::string_view bytes)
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

void HostTerminal::resize(int rows, int cols)
{
    m_parts->screen.resize(rows, cols);
}

int HostTerminal::rows() const
{
    return m_parts->screen.rows();
}

int HostTerminal::cols() const
{
    return m_parts->screen.cols();
}

void HostTerminal::setColors(std::uint32_t foreground, std::uint32_t background)
{
    m_parts->colors = {foreground, background};
}

std::string HostTerminal::repaint() const
{
    return m_parts->screen.repaint();
}

} // namespace paddock::terminal
