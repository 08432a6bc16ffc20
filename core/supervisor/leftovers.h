#pragma once

#include "core/supervisor/sandbox.h"

namespace paddock::supervisor {

/// What would be lost with a sandbox.
struct Leftovers {
    std::size_t changes = 0;
    bool hasWork = true;
    std::vector<std::string> snapshots; ///< Those that hold work.
};

/// All of it, to show to the user.
struct Losses {
    review::Work work;
    std::vector<std::string> snapshots;
};

/// On the sandbox's strand. Stops at the first work that it finds. When in doubt, or not asked for, there is
/// work.
Leftovers examine(Files& files, bool askForWork);
/// The same, but goes on to the commits and every snapshot.
Result<Losses> examineWhole(Files& files);
/// Why a sandbox with work is not removed.
Error wouldLoseWork(const std::string& name, const Leftovers& left);

} // namespace paddock::supervisor
