#pragma once

#include "core/files/snapshots/operations.h"
#include "core/supervisor/sandboxes/files.h"
#include "core/supervisor/turns/turn_log.h"

/// Storing the two ends of a turn, on the sandbox's strand. Doing either twice changes nothing.
namespace paddock::turns {

struct Boundary {
    std::string sandbox; ///< Its id.
    Stamp stamp;         ///< Empty if no hook marked it.
    api::Time time;
    std::string conversation;         ///< The one that a start would have resumed.
    std::vector<std::string> history; ///< The agent's files, relative to the home.
    snapshots::Pause pause;
    bool late = false; ///< The agent has gone on since.

    /// How the turn that is open ends.
    api::TurnState state = api::TurnState::Interrupted;
    std::string reply;
    std::int64_t tokens = 0;
    bool tokensReported = false;
};

/// A checkpoint that fails is noted in the turn, and is no error.
Result<> storeBeginning(supervisor::Files& files, const Boundary& boundary, const std::string& prompt);
Result<> storeEnd(supervisor::Files& files, const Boundary& boundary);

/// What a snapshot must keep so that its restore brings back today's conversation and turns.
Result<snapshots::Extras> extrasOf(const TurnLog& log, const std::string& conversation,
                                   std::vector<std::string> history);

} // namespace paddock::turns
