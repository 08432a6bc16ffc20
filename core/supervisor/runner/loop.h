#pragma once

#include "core/base/sys/fd.h"

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace paddock::runner {

/// The runner's main loop. The daemon's is Qt's, whose libraries would double a runner's memory.
class Loop {
public:
    using Clock = std::chrono::steady_clock;
    using Task = std::function<void()>;

    /// `onFailure` gets what a callback throws.
    explicit Loop(std::function<void(const Error&)> onFailure);

    void run();
    void quit() { m_quitting = true; }
    /// Thread-safe. Tasks run in order.
    void post(Task task);
    /// Runs those that wait, now.
    void runPosted();
    /// Runs `task` as a callback: what it throws goes to `onFailure`.
    void guard(const Task& task);

private:
    friend class Watch;
    friend class Timer;
    struct Entry {
        Task callback;
        int fd = -1;
        short events = 0;
        bool enabled = false;
        Clock::time_point due; ///< For one with no descriptor.
    };
    std::shared_ptr<Entry> add(Entry entry);
    void turn();

    std::function<void(const Error&)> m_onFailure;
    std::vector<std::weak_ptr<Entry>> m_entries;
    sys::UniqueFd m_wake;
    std::mutex m_mutex;
    std::vector<Task> m_posted;
    bool m_quitting = false;
};

/// Calls back while a descriptor is ready. It starts disabled, and may be destroyed from its own callback.
class Watch {
public:
    Watch() = default;
    /// `events` are as for poll().
    Watch(Loop& loop, int fd, short events, Loop::Task callback)
        : m_entry(loop.add({std::move(callback), fd, events}))
    {}

    void setEnabled(bool enabled) const
    {
        if (m_entry)
            m_entry->enabled = enabled;
    }
    bool isEnabled() const { return m_entry && m_entry->enabled; }

private:
    std::shared_ptr<Loop::Entry> m_entry;
};

/// Calls back once for each start(). It may be destroyed from its own callback.
class Timer {
public:
    Timer(Loop& loop, Loop::Task callback) : m_entry(loop.add({std::move(callback)})) {}

    void start(std::chrono::milliseconds wait) const
    {
        m_entry->due = Loop::Clock::now() + wait;
        m_entry->enabled = true;
    }
    void stop() const { m_entry->enabled = false; }
    bool isActive() const { return m_entry->enabled; }

private:
    std::shared_ptr<Loop::Entry> m_entry;
};

} // namespace paddock::runner
