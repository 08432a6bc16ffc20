#pragma once

#include "core/base/sys/fd.h"

#include <atomic>
#include <memory>
#include <mutex>

namespace paddock::limits {

class Tracer;

/// Halts every process of one running sandbox, init included: with its cgroup's freezer, or else with a
/// Tracer. Thread-safe, and it may outlive the sandbox.
class Freezer : public std::enable_shared_from_this<Freezer> {
public:
    /// The sandbox stands still until the last copy of the last of these has gone.
    using Hold = std::shared_ptr<void>;

    /// `cgroup` is the result of Cgroup::openFreezer(), and `proc` the sandbox's own /proc.
    Freezer(sys::UniqueFd cgroup, sys::UniqueFd proc);
    ~Freezer();

    /// Blocks until nothing runs. After end() there is nothing to hold, and it succeeds at once.
    Result<Hold> hold();
    bool isHeld() const { return m_holds > 0; }
    /// For a sandbox that is being killed. What is held dies without running again.
    void end();

private:
    Result<> freeze();
    void thaw();

    sys::UniqueFd m_cgroup;
    sys::UniqueFd m_proc;
    std::mutex m_mutex;
    std::atomic<int> m_holds = 0;
    std::atomic<bool> m_ended = false;
    std::unique_ptr<Tracer> m_tracer;
};

} // namespace paddock::limits
