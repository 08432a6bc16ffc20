#pragma once

#include "core/base/sys/exceptions.h"

#include <QObject>
#include <QThreadPool>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

/// How the daemon's main loop hands work to other threads and gets values back.
namespace paddock::loop {

using Task = std::move_only_function<void()>;
template <typename T = void>
using Done = std::function<void(Result<T>)>;

/// Made on the main thread. Its destructor waits for work under way, whose results are then dropped.
/// A task that throws ends there, and the others go on.
class Workers {
public:
    Workers();
    ~Workers();

    /// Thread-safe. Runs `task` on the main loop, in the order of the calls.
    void toMain(Task task);
    /// Thread-safe. Runs `task` on a worker.
    void start(Task task);
    void waitForAll() { m_pool.waitForDone(); }

    /// Runs `work` on a worker, and then `done` on the main loop. That always gets a Result: what `work`
    /// returned, or the exception that it threw.
    template <typename Work, typename Then>
    void run(Work work, Then done)
    {
        start(bridge(std::move(work), std::move(done)));
    }

    template <typename Work, typename Then>
    Task bridge(Work work, Then done)
    {
        // Moving a lambda copies its const captures, and none of them may be left to end on the worker.
        return [this, work = std::move(work), done = std::make_unique<Then>(std::move(done))]() mutable {
            toMain([result = sys::catching(work), done = std::move(done)]() mutable {
                (*done)(std::move(result));
            });
        };
    }

private:
    QObject m_main;
    QThreadPool m_pool;
};

/// Work that must not overlap: it runs on the workers in order, and goes on if the strand is destroyed.
class Strand {
public:
    explicit Strand(Workers& workers) : m_workers(workers) {}

    void start(Task task);
    template <typename Work, typename Then>
    void run(Work work, Then done)
    {
        start(m_workers.bridge(std::move(work), std::move(done)));
    }

private:
    struct Line {
        std::mutex mutex;
        std::deque<Task> tasks; ///< The first is the one that is running.
    };
    Workers& m_workers;
    std::shared_ptr<Line> m_line = std::make_shared<Line>();
};

} // namespace paddock::loop
