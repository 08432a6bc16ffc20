#pragma once

#include "core/base/loop/workers.h"

#include <mutex>
#include <vector>

namespace paddock::backend {

/// While any copy is held, the runner keeps one report, and would send it to the next daemon. It may be let
/// go of on any thread.
using Receipt = std::shared_ptr<void>;

/// Collects the reports whose receipts have gone. Thread-safe.
class Receipts : public std::enable_shared_from_this<Receipts> {
public:
    /// `onReleased` runs on the main loop when take() has something, until close().
    Receipts(loop::Workers& workers, std::function<void()> onReleased)
        : m_workers(workers), m_onReleased(std::move(onReleased))
    {}

    Receipt issue(std::uint64_t report, std::size_t bytes);
    /// Of the reports whose receipts are still held.
    std::size_t heldBytes() const;
    std::vector<std::uint64_t> take();
    void close();

private:
    void release(std::uint64_t report, std::size_t bytes);

    loop::Workers& m_workers;
    std::function<void()> m_onReleased; ///< For the main loop.
    mutable std::mutex m_mutex;
    std::vector<std::uint64_t> m_released;
    std::size_t m_heldBytes = 0;
    bool m_closed = false;
};

} // namespace paddock::backend
