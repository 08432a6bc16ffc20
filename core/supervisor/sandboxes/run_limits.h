#pragma once

#include "core/isolation/limits/monitor.h"
#include "core/isolation/namespaces/instance.h"
#include "core/supervisor/sandboxes/recorder.h"

namespace paddock::supervisor {

class Run;

/// The part of a Run that holds it to its limits: it turns the monitor's alerts into events that user and
/// agent see, and stops the run for disk and time.
class RunLimits {
public:
    struct Setup {
        limits::Limits limits;
        limits::DiskMeter disk;
        std::optional<limits::DiskMeter::Measure> diskAtStart;
        std::function<void(const limits::Alert&)> onAlert;
    };
    RunLimits(Run& run, const boot::Instance& instance, Recorder& recorder, Setup setup);

    Result<> set(const limits::Limits& limits);
    limits::Usage usage() const { return m_monitor.usage(); }
    bool isDormant() const { return m_monitor.isDormant(); }
    void holdClock(bool held) { m_monitor.holdClock(held); }
    /// The sandbox has started a program or written output. Thread-safe.
    void noteActivity() { m_monitor.noteActivity(); }
    /// Looks at once, as when a command has ended and its cause matters.
    void look();

private:
    void deliverAlerts();

    Run& m_run;
    const cgroup::Cgroup& m_cgroup;
    Recorder& m_recorder;
    std::function<void(const limits::Alert&)> m_onAlert;
    limits::Monitor m_monitor;
};

} // namespace paddock::supervisor
