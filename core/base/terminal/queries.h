#pragma once

#include "core/base/terminal/screen.h"

namespace paddock::terminal {

/// As 0xRRGGBB.
struct DefaultColors {
    std::uint32_t foreground;
    std::uint32_t background;
};

/// The reply to a token, or nothing if it is no query that we answer. A reply never repeats text that the
/// program chose, such as the title: a shell would take it for typing.
std::string answer(const Token& token, const Screen& screen, const std::optional<DefaultColors>& colors);

} // namespace paddock::terminal
