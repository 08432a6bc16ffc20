#pragma once

#include "core/base/terminal/parser.h"

namespace paddock::terminal {

/// Whether a token from a sandbox may reach a terminal. Only what is known to draw, or to choose how
/// keys and the mouse are reported, passes. So nothing passes that makes a terminal type an answer,
/// touch the clipboard or a file, or move its window, whichever terminal it is.
///
/// A token passes unchanged, except that unknown modes are taken out of a list of modes, a link that is
/// not http or https becomes "no link", and a repeat count is limited.
bool vet(Token& token);

} // namespace paddock::terminal
