#pragma once

#include "core/files/snapshots/snapshot_store.h"
#include "core/supervisor/lifecycle/lifecycle.h"

/// Snapshots, restores and forks of sandboxes in any state. A point is "start", "now" or a snapshot's tag.
namespace paddock::supervisor {

/// A running sandbox stands still during the copy. It is not announced: see announceSnapshot().
void takeSnapshot(const SandboxPtr& sandbox, const std::string& tag, snapshots::Reason reason,
                  const sys::Cancellation& cancellation, const loop::Done<snapshots::Snapshot>& done);
/// Records a snapshot that is to stay.
void announceSnapshot(Sandbox& sandbox, const snapshots::Snapshot& snapshot);

struct Restoring {
    std::string point;
    bool backUp = true;
    sys::Caller caller; ///< For starting it again.
    sys::Cancellation cancellation;
};
struct Restored {
    std::string backup; ///< The tag of the snapshot that was taken first, or empty.
    std::optional<Error> notRestarted;
};
/// Stops a sandbox that runs, and starts it again afterwards, also if the restore failed or was cancelled.
void restoreSandbox(Services& services, Lifecycle& lifecycle, const SandboxPtr& sandbox,
                    const Restoring& request, const loop::Done<Restored>& done);

/// Stops a sandbox that runs, for the reason `why`, and brings it back to what it was doing.
void restartSandbox(Lifecycle& lifecycle, const SandboxPtr& sandbox, const std::string& why,
                    const loop::Done<Started>& done);

/// The new sandbox is stopped. A failure leaves nothing behind.
void forkSandbox(Services& services, Registry& registry, const SandboxPtr& source, const std::string& point,
                 const std::string& name, const sys::Cancellation& cancellation,
                 const loop::Done<SandboxPtr>& done);

/// After an undo: brings that export's work back into the review of the forks that began with it.
void passUndoToForks(Registry& registry, const SandboxPtr& source, const std::function<void()>& done);

} // namespace paddock::supervisor
