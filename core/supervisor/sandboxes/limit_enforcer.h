#pragma once

#include "core/isolation/limits/monitor.h"
#include "core/supervisor/sandboxes/registry.h"

namespace paddock::supervisor {

/// Holds one run to its limits: turns the monitor's alerts into events that user and agent see, and stops
/// the run for disk and time. Make it before the run begins, and then a child of the Run. It does
/// nothing once that has ended.
class LimitEnforcer : public QObject {
    Q_OBJECT

public:
    LimitEnforcer(Registry& registry, Sandbox& sandbox, limits::DiskMeter disk,
                  std::optional<limits::DiskMeter::Measure> diskAtStart);

    /// Null if the sandbox is not running.
    static LimitEnforcer* of(const Sandbox& sandbox);
    bool isDormant() const;

    Result<> setLimits(const limits::Limits& limits);
    limits::Usage usage() const { return m_monitor->usage(); }
    void holdClock(bool held) { m_monitor->holdClock(held); }

private:
    void deliverAlerts();

    Registry& m_registry;
    Sandbox& m_sandbox;
    std::unique_ptr<limits::Monitor> m_monitor;
};

Json limitsJson(const Sandbox& sandbox);

} // namespace paddock::supervisor
