#pragma once

#include <string_view>

namespace paddock::text {

/// Whether a line or a name has a character that a reader would not see, and that no script needs there.
bool holdsHiddenCharacter(std::string_view bytes);

} // namespace paddock::text
