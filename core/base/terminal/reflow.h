#pragma once

#include "core/base/terminal/scrollback.h"

namespace paddock::terminal {

/// Fits the main screen and its scrollback to a new size. Long lines are broken anew, rows move between
/// the two as needed, and the cursor stays on its character.
void reflow(Scrollback& scrollback, std::vector<Row>& screen, Position& cursor, int oldCols, int rows,
            int cols);

} // namespace paddock::terminal
