#pragma once

#include "core/isolation/limits/alert_tracker.h"
#include "core/isolation/limits/disk_meter.h"
#include "core/isolation/limits/processes.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace paddock::limits {

/// Watches one running sandbox against its limits, on threads of its own, and is the watchdog for what
/// its cgroup does not hold. Stopping the sandbox for disk or time is left to whoever takes the alerts.
/// Every method is thread-safe.
class Monitor {
public:
    struct Setup {
        Limits limits;
        /// These three outlive the monitor.
        const cgroup::Cgroup* group = nullptr;
        int root = -1;
        int proc = -1;
        DiskMeter disk;
        /// From before the sandbox started. If that took too long, the first walk stands in.
        std::optional<DiskMeter::Measure> diskAtStart;
        /// Called on the monitor's threads when takeAlerts() has something.
        std::function<void()> onAlert;
        /// Called on a thread that has ended with an exception, so that the limits are no longer held.
        std::function<void(const Error&)> onFailure;
    };
    explicit Monitor(Setup setup);
    ~Monitor();

    /// Refuses a memory limit below what is in use.
    Result<> setLimits(const Limits& limits);
    Usage usage() const;
    /// While it is held, time does not count against the limit.
    void holdClock(bool held);
    /// Says that the sandbox has started a program or written output, so it may no longer be idle.
    void noteActivity();
    /// Whether it has shown no sign of life for some seconds.
    bool isDormant() const;
    /// Looks at once, as when a command has ended and its cause matters.
    void look();
    std::vector<Alert> takeAlerts();

private:
    using Clock = std::chrono::steady_clock;

    std::thread startThread(const char* name, void (Monitor::*watch)());
    void watchProcesses();
    void watchDisk();
    /// These hold the mutex. sample() returns how long the sandbox should stand still.
    std::chrono::milliseconds sample();
    void weighMemory(const cgroup::Reading& reading, const std::vector<Process>& processes);
    void weighProcesses(const cgroup::Reading& reading, const std::vector<Process>& processes);
    std::chrono::milliseconds weighCpus(const cgroup::Reading& reading);
    void weighDisk(const DiskMeter::Measure& measure, std::int64_t freeBefore);
    std::uint64_t diskCeiling() const;
    bool diskMayBeNearlyFull() const;
    std::chrono::milliseconds nextSample() const;
    std::uint64_t usedIn(const char* folder) const;

    Setup m_setup;
    Clock::time_point m_started = Clock::now(); ///< Later by as long as the clock was held.
    std::optional<Clock::time_point> m_heldSince;
    mutable std::mutex m_mutex;
    mutable std::condition_variable m_wakeSampler;
    std::condition_variable m_wakeWalker;
    AlertTracker m_judge;
    Usage m_usage;
    cgroup::Reading m_last;
    std::uint64_t m_resident = 0; ///< Of all processes, at the last sample.
    Clock::time_point m_lastSample = m_started;
    Clock::time_point m_lastBusy = m_started;
    struct {
        Clock::time_point since;
        std::chrono::microseconds cpuTime{};
    } m_loadWindow{m_started};
    double m_cpuDebtMs = 0;
    std::int64_t m_freeAtWalk = 0;
    Clock::time_point m_lastWalk;
    bool m_walkWanted = false;
    std::atomic<bool> m_idle = false;
    std::atomic<Clock::time_point> m_lastSignOfLife = m_started;
    std::atomic<bool> m_stopping = false;
    std::thread m_sampler;
    std::thread m_walker;
};

} // namespace paddock::limits
