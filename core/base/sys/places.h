#pragma once

#include "core/base/sys/process.h"

namespace paddock::sys {

/// Where one daemon keeps its files: the XDG folders, or everything under PADDOCK_HOME.
struct Places {
    std::string config;
    std::string state;

    static Result<Places> from(const Environment& environment);

    /// Under the state folder rather than XDG_RUNTIME_DIR, which is removed at logout while agents
    /// may still run, and which cron and su leave unset.
    std::string run() const { return state + "/run"; }
    std::string apiSocket() const { return run() + "/api.sock"; }
    std::string webSocketFile() const { return run() + "/websocket.json"; }
    std::string lockFile() const { return run() + "/daemon.lock"; }
    std::string logFile() const { return state + "/daemon.log"; }
    std::string database() const { return state + "/paddock.db"; }
};

} // namespace paddock::sys
