#pragma once

#include "core/supervisor/sandboxes/sandbox.h"

namespace paddock::supervisor {

/// What would go with a sandbox.
struct Leftovers {
    std::size_t changes = 0;
    review::Work work;
    std::vector<git_work::Piece> inGit; ///< Those that are work.
    std::vector<std::string> snapshots; ///< Those that hold work.
    std::optional<Error> trouble;       ///< Why it could not all be looked at.
    /// It has written nothing that outlasts a run, not even an ignored file, and has nothing to undo.
    bool untouched = false;

    /// When in doubt, there is.
    bool hasWork() const { return work.any() || !inGit.empty() || !snapshots.empty() || trouble; }
    /// Differs once the work does.
    std::size_t fingerprint() const;
};

enum class Depth {
    Count,     ///< Only `changes`.
    FirstWork, ///< Stops at the first kind of work that it finds.
    Whole,
};

/// On the sandbox's strand.
Leftovers examine(Files& files, Depth depth);

/// A look that failed is a reason to keep the sandbox.
Leftovers orTrouble(const Result<Leftovers>& left);

/// Why a sandbox with work is not removed.
Error wouldLoseWork(const std::string& name, const Leftovers& left);

} // namespace paddock::supervisor
