#pragma once

#include "core/base/loop/workers.h"
#include "core/files/workspace/locked_files.h"
#include "core/files/workspace/workspaces.h"
#include "core/isolation/limits/tree.h"
#include "core/isolation/rootfs/plan.h"
#include "core/record/database/store.h"
#include "core/supervisor/backend/survivors.h"

namespace paddock::backend {
class Spare;
}

namespace paddock::homes {
class Logins;
}

namespace paddock::supervisor {

/// What all sandboxes share. The parts that workers use are thread-safe; the rest belongs to the main loop.
struct Services {
    /// The caller holds the daemon's lock, and has raised its limit on open files.
    static Result<std::unique_ptr<Services>> open(const sys::Places& places);
    explicit Services(const sys::Places& where);
    ~Services();

    /// A path that is not in use, for files that last as long as one run.
    std::string newScratch() const;

    /// A connection for a worker to read the database with, until it lets go. Thread-safe.
    Result<std::shared_ptr<database::Database>> borrowReader() const;

    /// Runs `then` on the main loop when all that was written so far can be read, or has failed to be.
    void flushStore(loop::Task then);
    /// Commits and syncs `change` and `event`, which may be empty, and runs `done` on the main loop.
    void commitSynced(database::Change change, loop::Done<> done, database::Event event = {});

    sys::Places places;
    /// Until Registry::load() has given each to its sandbox.
    backend::Survivors survivors;
    cgroup::Tree cgroups;
    loop::Workers workers;
    database::Store store;
    workspace::Workspaces workspaces;
    std::shared_ptr<workspace::LockedFiles> lockedFiles;
    rootfs::Planner planner;
    std::shared_ptr<homes::Logins> logins;
    std::unique_ptr<backend::Spare> spare;

    /// Told on the main loop when more of a sandbox's events can be read.
    std::function<void(const std::string& sandbox)> onEvents;
    /// The API's own port, which no grant opens to a sandbox.
    std::vector<std::uint16_t> forbiddenPorts;
    /// Starts the demo's server if need be.
    std::function<Result<gate::FixedRoute>()> demoRoute;
    /// The soft limit that the daemon was started with, which commands get back.
    std::uint64_t openFiles = 0;

private:
    mutable std::mutex m_readersMutex;
    mutable std::vector<std::unique_ptr<database::Database>> m_idleReaders;
};

} // namespace paddock::supervisor
