#pragma once

#include "core/supervisor/sandboxes/files.h"
#include "core/supervisor/turns/turn_log.h"

/// What a turn changed and what Paddock saw of it. For the sandbox's strand, once its events can be read.
namespace paddock::turns {

struct Summaries {
    supervisor::Services& services;
    std::string sandbox; ///< Its id.
    std::vector<std::string> housekeeping;

    /// Stores those of the last turns that lack one, while their checkpoints and events are still there.
    Result<> catchUp(supervisor::Files& files) const;
    /// The turns as clients see them.
    Result<std::vector<api::Turn>> list(supervisor::Files& files) const;
};

} // namespace paddock::turns
