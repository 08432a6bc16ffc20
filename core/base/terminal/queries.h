#pragma once

#include "core/base/terminal/screen.h"

namespace paddock::terminal {

/// As 0xRRGGBB.
struct DefaultColors {
    std::uint32_t foreground;
    std::uint32_t background;

    /// Says whether they are a dark or a light scheme.
    std::string schemeReport() const;
    bool operator==(const DefaultColors&) const = default;
};

/// The mode by which a program asks for a schemeReport() at each change. It is not for clients' terminals.
constexpr int schemeReportsMode = 2031;

/// The reply to a token, or nothing if it is no query that we answer. A reply never repeats text that the
/// program chose, such as the title: a shell would take it for typing.
std::string answer(const Token& token, const Screen& screen, const std::optional<DefaultColors>& colors);

} // namespace paddock::terminal
