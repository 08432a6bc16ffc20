#pragma once

#include "core/supervisor/backend/namespaces.h"

#include <chrono>
#include <mutex>
#include <thread>

namespace paddock::backend {

/// The helper, keeper and runner of the next sandbox, started ahead. They know nothing of any sandbox or
/// caller, and end by themselves when the daemon does. Thread-safe.
class Spare {
public:
    using Start = std::function<Result<Namespaces::Processes>()>;
    /// `start` is called on a thread of its own.
    explicit Spare(Start start);
    ~Spare();

    /// Nothing if there is none, or if one that was started now could differ from it.
    std::optional<Namespaces::Processes> take();
    /// Has the next one started in a moment, when the start that calls this is over.
    void replenish();

private:
    using Clock = std::chrono::steady_clock;
    struct Ready;

    void serve();
    void tend();

    Start m_start;
    std::mutex m_mutex;
    std::unique_ptr<Ready> m_ready;
    std::optional<Clock::time_point> m_due; ///< For its end if there is one, and else for its start.
    bool m_stopping = false;
    sys::UniqueFd m_wake;
    std::thread m_thread;
};

} // namespace paddock::backend
