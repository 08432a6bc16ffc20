#include "core/isolation/limits/alert_tracker.h"

#include <algorithm>

namespace paddock::limits {

void AlertTracker::weigh(Kind kind, double used, double allowed, bool hit, std::chrono::milliseconds now,
                         std::chrono::milliseconds quiet)
{
    State& state = m_states.at(static_cast<std::size_t>(kind));
    const bool approximate = std::ranges::count(m_approximate, kind) > 0;
    const bool recentHit = state.lastHit && now - *state.lastHit < quiet;
    // When the kernel has refused or killed, what is measured afterwards is less than what was asked for.
    if (hit)
        used = std::max(used, allowed);

    if (!state.warned && !recentHit && used >= allowed * 0.8) {
        state.warned = true;
        m_alerts.push_back(makeAlert(kind, false, used, allowed, approximate));
    } else if (used < allowed * 0.6 && kind != Kind::Cpus) {
        // The load on a CPU comes and goes all the time.
        state.warned = false;
    }
    if (hit && !recentHit)
        m_alerts.push_back(makeAlert(kind, true, used, allowed, approximate));
    if (hit)
        state.lastHit = now;
}

} // namespace paddock::limits
