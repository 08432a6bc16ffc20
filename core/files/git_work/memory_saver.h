#pragma once

#include "core/files/git_work/checkouts.h"

#include <mutex>
#include <thread>

namespace paddock::git_work {

/// Keeps a copy on disk of the repositories and worktrees in a running sandbox's /dev/shm, which a crash
/// empties. Its own thread checks every 5 s for a first one, and then once a second, or less often if that
/// takes long. Any thread may call it.
class MemorySaver {
public:
    /// `memory` is that folder, once it has what the last run saved.
    MemorySaver(workspace::Workspace workspace, std::shared_ptr<tree::LockedFiles> locked,
                sys::UniqueFd memory);

    /// Brings the copy up to date. It then stays as it is while the lock is held.
    Result<std::unique_lock<std::mutex>> saveAndHold();
    /// After this it touches nothing.
    void stop();

private:
    Result<> save();
    void run(const std::stop_token& stop);

    const workspace::Workspace m_workspace;
    const std::shared_ptr<tree::LockedFiles> m_locked;
    std::mutex m_mutex;
    sys::UniqueFd m_memory;
    std::optional<std::size_t> m_saved; ///< The fingerprint of what the copy has, which is 0 for nothing.
    std::jthread m_thread;
};

} // namespace paddock::git_work
