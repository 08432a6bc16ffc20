#pragma once

#include <string>

namespace paddock::policy {

/// A folder of Paddock's own that every sandbox which names it can write to.
struct Volume {
    std::string name;   ///< It belongs to the project, unless it starts with "@".
    std::string target; ///< Starts with "/" or "~/"; pass it through expandPath().
};

} // namespace paddock::policy
