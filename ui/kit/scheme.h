#pragma once

namespace paddock::ui::theme {

/// The user's choice. PADDOCK_THEME, if it is set, stands in for the desktop.
enum class Scheme { Desktop, Light, Dark };

Scheme scheme();
void setScheme(Scheme wanted);

} // namespace paddock::ui::theme
