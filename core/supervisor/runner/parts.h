#pragma once

#include "core/isolation/watcher/watcher.h"
#include "core/supervisor/runner/agent_log.h"

namespace paddock::runner {

/// What the runner's features share. It all lasts as long as the process.
struct Parts {
    Loop& loop;
    Uplink& uplink;
    Commands& commands;
    AgentLog& agentLog;
    watch::Watcher& watcher;

    /// Thread-safe.
    Uplink::Ancestry ancestryOf(std::optional<int> pid) const
    {
        return watcher.processes().ancestry(pid.value_or(0));
    }

    /// For the threads that make events. With a full spool they wait, and so does the sandbox.
    void awaitRoom() const
    {
        while (!uplink.spool().waitForRoom(std::chrono::seconds(10))) {
        }
    }
};

} // namespace paddock::runner
