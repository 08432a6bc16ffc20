#pragma once

#include "core/base/sys/fd.h"

#include <atomic>
#include <future>
#include <memory>
#include <thread>

namespace paddock::limits {

/// Holds every thread of a sandbox as a debugger would, for as long as it lives. Unlike SIGSTOP, parents do
/// not notice, no SIGCONT from a timer or a sibling undoes it, and what job control had stopped stays so.
class Tracer {
public:
    /// Blocks until nothing in the sandbox whose /proc this is can run. Setting `giveUp` ends the wait.
    static Result<std::unique_ptr<Tracer>> hold(int proc, const std::atomic<bool>& giveUp);
    ~Tracer();

private:
    Tracer() = default;

    std::promise<void> m_release;
    /// The kernel ties a traced thread to the one that seized it, and lets go when that ends.
    std::thread m_thread;
};

} // namespace paddock::limits
