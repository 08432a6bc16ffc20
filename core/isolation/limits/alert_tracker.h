#pragma once

#include "core/isolation/limits/limits.h"

#include <array>

namespace paddock::limits {

/// Turns measurements into alerts, without repeating itself. Plain state: the caller brings the time.
class AlertTracker {
public:
    explicit AlertTracker(std::vector<Kind> approximate) : m_approximate(std::move(approximate)) {}

    /// A warning comes at four fifths of a limit, and again only after use has fallen to three fifths. It
    /// always comes before the first hit, even if both are found at once. Hits within `quiet` of one
    /// another count as one.
    void weigh(Kind kind, double used, double allowed, bool hit, std::chrono::milliseconds now,
               std::chrono::milliseconds quiet = std::chrono::seconds(1));
    /// After a limit has changed.
    void forget(Kind kind) { m_states.at(static_cast<std::size_t>(kind)) = {}; }

    bool hasAlerts() const { return !m_alerts.empty(); }
    std::vector<Alert> takeAlerts() { return std::exchange(m_alerts, {}); }

private:
    struct State {
        bool warned = false;
        std::optional<std::chrono::milliseconds> lastHit;
    };
    std::vector<Kind> m_approximate;
    std::array<State, 5> m_states;
    std::vector<Alert> m_alerts;
};

} // namespace paddock::limits
