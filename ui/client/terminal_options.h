#pragma once

#include "core/api/types/sandbox.h"
#include "ui/kit/theme.h"

#include <QSize>

namespace paddock::ui {

/// A terminal of `grid`'s columns (width) and rows (height), in the theme's present colours.
inline api::TerminalOptions terminalOptions(QSize grid)
{
    const auto rgb = [](theme::Color name) { return theme::color(name).rgb() & RGB_MASK; };
    return {grid.height(), grid.width(), {rgb(theme::Color::Text), rgb(theme::Color::Surface)}};
}

} // namespace paddock::ui
