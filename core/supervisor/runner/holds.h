#pragma once

#include "core/isolation/limits/freezer.h"
#include "core/supervisor/runner/loop.h"

#include <deque>
#include <map>
#include <thread>

namespace paddock::runner {

/// The reasons for which a sandbox is frozen. Freezing blocks, so a thread does it, for as long as it takes.
class Holds {
public:
    enum class Reason { Suspension, Deadline, Files };
    using Key = std::pair<Reason, std::uint64_t>;
    using OnDone = std::function<void(const Result<>&)>;

    Holds(Loop& loop, std::shared_ptr<limits::Freezer> freezer) : m_loop(loop), m_freezer(std::move(freezer))
    {}

    /// Calls take effect in order. `done` may be empty.
    void set(Key key, bool held, OnDone done = {});
    /// Also those that are still to be taken.
    void releaseAll(Reason reason);
    limits::Freezer& freezer() const { return *m_freezer; }

private:
    struct Step {
        Key key;
        bool held;
        OnDone done;
    };
    void next();
    void conclude(const Result<>& outcome);

    Loop& m_loop;
    std::shared_ptr<limits::Freezer> m_freezer;
    std::map<Key, limits::Freezer::Hold> m_holds;
    std::deque<Step> m_steps; ///< The first is under way.
    std::thread m_thread;
};

} // namespace paddock::runner
