#pragma once

#include "core/base/terminal/modes.h"

#include <QKeyEvent>

namespace paddock::ui {

/// As terminal::Modifier bits.
int terminalModifiers(Qt::KeyboardModifiers modifiers);
/// What a key sends to the program; nothing for a key such as Shift.
std::string bytesForKey(const QKeyEvent& event, const terminal::Modes& modes);
/// Whether a shortcut of the window may take this key from a terminal that has the focus. Programs need
/// nearly all the others, Ctrl+N and Alt+F included.
bool isWindowKey(const QKeyEvent& event);

} // namespace paddock::ui
