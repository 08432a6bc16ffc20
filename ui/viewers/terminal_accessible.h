#pragma once

namespace paddock::ui {

class TerminalView;

/// Gives every TerminalView an accessible text: its screen, with the caret at the cursor.
void installTerminalAccessibility();
/// Tells a screen reader what has changed since the last call. It costs nothing while none listens.
void announceTerminalText(TerminalView* view);

} // namespace paddock::ui
