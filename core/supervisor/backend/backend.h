#pragma once

#include "core/base/sys/process_mutex.h"
#include "core/isolation/rootfs/plan.h"
#include "core/supervisor/backend/capabilities.h"
#include "core/supervisor/backend/keeper.h"
#include "core/supervisor/backend/runner_link.h"

/// What keeps a running sandbox apart from the machine, as the rest of the daemon sees it.
namespace paddock::backend {

/// A folder or file of the machine that can be shown in a sandbox.
struct MachinePath {
    std::string path; ///< With every link resolved.
    bool isFolder = false;
    /// Showing it at its own path would cover what the sandbox needs, or change its project.
    bool displaced = false;
    std::vector<std::string> masked; ///< Folders in it that stay hidden. With any, it cannot be a copy.
    std::string warning;             ///< If not empty, the user has to confirm it.
};

/// The paths that were granted to one run. Its calls block, and must not overlap. It may outlive the run.
class GrantedPaths {
public:
    /// Checks a path that the user was shown, each time that it is about to be put in.
    using Examine = std::function<Result<MachinePath>(const std::string& path)>;

    virtual ~GrantedPaths() = default;
    /// Returns where it is in the sandbox.
    virtual Result<std::string> add(const std::string& grant, const std::string& path, bool asCopy) = 0;
    /// Says whether it was there. After a failure the sandbox may still see it.
    virtual Result<bool> remove(const std::string& grant) = 0;
};

/// Puts files into /run/paddock, which the sandbox can only read. Thread-safe, and it may outlive the run.
class Publisher {
public:
    virtual ~Publisher() = default;
    virtual Result<> write(const std::string& name, std::string_view bytes, mode_t mode) const = 0;
    /// `source` is a file of the machine that will not change.
    virtual Result<> copy(const std::string& name, const std::string& source) const = 0;
};

/// One running sandbox. Destroying it kills the sandbox and waits until its files are on disk, so leave that
/// to a worker.
class Backend {
public:
    virtual ~Backend() = default;

    virtual Capabilities capabilities() const = 0;
    /// The limits that only a watchdog holds.
    virtual std::vector<limits::Kind> approximateLimits() const = 0;

    /// The verbs that go to its runner, from spawning to connecting inside, and the events that come back;
    /// see core/supervisor/protocol. Call it once, on the main loop.
    virtual std::shared_ptr<RunnerLink> connect(loop::Workers& workers, RunnerLink::Listener listener) = 0;
    virtual int runnerPid() const = 0;
    /// These two need no help from the runner, and never block.
    virtual void kill() const = 0;
    virtual void killRunner() const = 0;

    virtual std::shared_ptr<const Publisher> publisher() const = 0;
    /// Call it once.
    virtual Result<std::shared_ptr<GrantedPaths>> grantedPaths(GrantedPaths::Examine examine) const = 0;

    /// The sandbox's files as its programs see them, for the code that reads and writes hostile trees.
    /// Closing the last descriptor waits for the disk.
    virtual Result<sys::UniqueFd> openFiles() const = 0;
    /// The runner holds this while it rebuilds a folder for a rename.
    virtual Result<> shareRenames(sys::ProcessMutex& mutex) const = 0;
    virtual bool mayBeRenaming() const = 0;
    /// What those files are made of.
    virtual const rootfs::Plan& plan() const = 0;
    /// Keeps `thing` until the last process has gone, and lets go of it while the files are still there.
    virtual void keepUntilEnd(std::shared_ptr<void> thing) = 0;

    /// What this daemon leaves for the next, and what the last one left.
    virtual const std::shared_ptr<Keeper>& notes() const = 0;
    /// From now on the sandbox goes on if the daemon dies, and the next finds it at `socketPath`.
    virtual Result<> outlast(const std::string& socketPath) = 0;
    /// From now on it goes on when this is destroyed.
    virtual void release() = 0;
};

} // namespace paddock::backend
