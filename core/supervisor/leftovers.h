#pragma once

#include "core/supervisor/sandbox.h"

namespace paddock::supervisor {

/// What would be lost with a sandbox.
struct Leftovers {
    std::size_t changes = 0;
    bool hasWork = true;
    std::vector<std::string> snapshots; ///< Those that hold the work, if the files do not.
};

/// On the sandbox's strand. When in doubt, or not asked for, there is work.
Leftovers examine(Files& files, bool askForWork);
/// Why a sandbox with work is not removed.
Error wouldLoseWork(const std::string& name, const Leftovers& left);

} // namespace paddock::supervisor
